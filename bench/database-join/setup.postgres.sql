create table orders (
    order_id bigint, customer_code varchar(12), ordered_at timestamp, status varchar(12), shipped_on date,
    items integer, total numeric(12, 2), ship_street varchar(80), ship_city varchar(40), note varchar(80)
);
\copy orders from 'in/orders.csv' csv header
create index on orders (customer_code, ordered_at);
vacuum analyze orders;
create table latest (customer_code varchar(12), order_id bigint, total numeric(12, 2));
