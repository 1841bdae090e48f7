set temp_buffers = '512MB';
set jit = off;
set enable_mergejoin = off;
begin;
create temp table incoming (like orders);
\copy incoming from 'in/orders.csv' csv header

-- The expert knows the constraint.
insert into refused select * from incoming where items <= 0;

insert into orders
select i.* from incoming i left join orders o using (order_id)
where i.items > 0 and
    (o.customer_code, o.ordered_at, o.status, o.shipped_on, o.items, o.total, o.ship_street, o.ship_city, o.note)
    is distinct from
    (i.customer_code, i.ordered_at, i.status, i.shipped_on, i.items, i.total, i.ship_street, i.ship_city, i.note)
on conflict (order_id) do update
set (customer_code, ordered_at, status, shipped_on, items, total, ship_street, ship_city, note) = (
    excluded.customer_code, excluded.ordered_at, excluded.status, excluded.shipped_on, excluded.items, excluded.total,
    excluded.ship_street, excluded.ship_city, excluded.note);
commit;
