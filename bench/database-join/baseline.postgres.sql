begin;
create temp table customers (customer_code text);
\copy customers from 'in/customers.csv' csv header
insert into latest
select * from customers c left join lateral (
    select order_id, total from orders where customer_code = c.customer_code order by ordered_at desc, order_id limit 2
) o on true;
commit;
