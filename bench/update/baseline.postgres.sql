set temp_buffers = '512MB';
set jit = off;
set enable_mergejoin = off;
begin;
create temp table incoming (order_id bigint, status text);
\copy incoming from 'in/statuses.csv' csv header
update orders o set status = i.status from incoming i where o.order_id = i.order_id and o.status is distinct from i.status;
commit;
