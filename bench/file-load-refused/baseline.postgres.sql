set temp_buffers = '512MB';
begin;
create temp table incoming (like orders);
\copy incoming from 'in/orders.csv' csv header
insert into orders select * from incoming where order_id % 100 <> 0;
insert into rejects select * from incoming where order_id % 100 = 0;
commit;
