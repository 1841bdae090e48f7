set temp_buffers = '512MB';
set jit = off;
set enable_mergejoin = off;
begin;
create temp table incoming (order_id bigint, status text, ship_city text, items integer);
\copy incoming from 'in/orders.csv' csv header
insert into dim_kind
select (select coalesce(max(kind_sk), 0) from dim_kind) + row_number() over (), *
from (select status, ship_city, items from incoming except select status, ship_city, items from dim_kind) new;
set enable_nestloop = off;
insert into fact_order select order_id, kind_sk from incoming join dim_kind using (status, ship_city, items);
commit;
