copy (from orders(scaled(250000), false)) to 'in/loaded.csv';
copy (select * replace (if(chance(order_id, 'bad', 1), 0, items) as items) from orders(scaled(250000), true))
to 'in/orders.csv';
