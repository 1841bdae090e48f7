copy (from orders(scaled(500000), false)) to 'in/orders.csv';
copy (select customer_code(i) as customer_code from range(scaled(100000)) t(i)) to 'in/customers.csv';
