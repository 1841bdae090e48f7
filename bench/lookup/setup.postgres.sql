create table orders (
    order_id bigint, customer_code varchar(12), ordered_at timestamp, status varchar(12), shipped_on date,
    items integer, total numeric(12, 2), ship_street varchar(80), ship_city varchar(40), note varchar(80)
);
\copy orders from 'in/loaded.csv' csv header
alter table orders add primary key (order_id);
vacuum analyze orders;
create table lines (line_id bigint, order_id bigint, status varchar(12), ship_city varchar(40));
