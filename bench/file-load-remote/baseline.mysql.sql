load data local infile 'in/orders.csv' into table orders character set utf8mb4
fields terminated by ',' optionally enclosed by '"' escaped by '' ignore 1 lines
(order_id, customer_code, ordered_at, status, @shipped_on, items, total, ship_street, ship_city, @note)
set shipped_on = nullif(@shipped_on, ''), note = nullif(@note, '');
