set temp_buffers = '512MB';
set jit = off;
set enable_mergejoin = off;
begin;
create temp table incoming (line_id bigint, order_id bigint);
\copy incoming from 'in/lines.csv' csv header
insert into lines select line_id, order_id, status, ship_city from incoming left join orders using (order_id);
commit;
