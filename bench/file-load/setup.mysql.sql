create table orders (
    order_id bigint, customer_code varchar(12), ordered_at datetime, status varchar(12), shipped_on date,
    items integer, total numeric(12, 2), ship_street varchar(80), ship_city varchar(40), note varchar(80)
);
