copy (from orders(scaled(500000), false)) to 'in/orders.csv';
