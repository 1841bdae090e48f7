copy (from orders(scaled(250000), false)) to 'in/loaded.csv';
copy (select i as line_id, 1000000 + 3 * skewed(i, 'order', scaled(260000)) as order_id from range(scaled(1000000)) t(i))
to 'in/lines.csv';
