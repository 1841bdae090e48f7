set temp_buffers = '512MB';
set jit = off;
set enable_mergejoin = off;
begin;
create temp table gone (order_id bigint);
\copy gone from 'in/gone.csv' csv header
delete from orders o using gone g where o.order_id = g.order_id;
commit;
