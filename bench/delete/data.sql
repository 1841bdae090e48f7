copy (from orders(scaled(250000), false)) to 'in/loaded.csv';
copy (select order_id from orders(scaled(250000), true) where chance(order_id, 'gone', 40)) to 'in/gone.csv';
