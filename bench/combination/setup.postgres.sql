create table dim_kind (kind_sk bigint primary key, status varchar(12), ship_city varchar(40), items integer);
create index on dim_kind (status, ship_city, items);
create table fact_order (order_id bigint, kind_sk bigint);
