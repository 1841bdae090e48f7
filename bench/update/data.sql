copy (from orders(scaled(250000), false)) to 'in/loaded.csv';
copy (select order_id, status from orders(scaled(250000), true)) to 'in/statuses.csv';
