attach replace((select file from pragma_database_list where name = 'main'), 'dw.db', 'erp.db') as erp;
create table orders (
    order_id bigint, customer_code varchar(12), ordered_at datetime, status varchar(12), shipped_on date,
    items integer, total numeric(12, 2), ship_street varchar(80), ship_city varchar(40), note varchar(80)
);
create table erp.orders (
    order_id bigint, customer_code varchar(12), ordered_at datetime, status varchar(12), shipped_on date,
    items integer, total numeric(12, 2), ship_street varchar(80), ship_city varchar(40), note varchar(80)
);
-- Kettle keeps dates as milliseconds.
.import --csv --schema temp in/orders.csv incoming
insert into erp.orders
select order_id, customer_code, unixepoch(ordered_at) * 1000, status, unixepoch(shipped_on) * 1000,
    items, total, ship_street, ship_city, nullif(note, '')
from incoming;
