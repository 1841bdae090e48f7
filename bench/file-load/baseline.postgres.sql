\copy orders from 'in/orders.csv' csv header
