-- Even attributes are numbers and odd ones texts. On the second day 5% of the members have another first attribute.
create macro attributes(second_day) as table
select i as id, n,
    case when n % 2 = 0 then (below(i * 200 + n, 'number', 100000) + (n = 0 and second_day and chance(i, 'changed', 5))::int)::text
         else last_name(i * 200 + n) end as value
from range(scaled(20000)) t(i), range(200) u(n);
create table yesterday as from attributes(false);
create table today as from attributes(true);

copy (select * exclude (id), id from (pivot yesterday on printf('%03d', n) using first(value) group by id)) to 'in/loaded.csv';
copy (select * exclude (id), id, date '2025-01-02' from (pivot today on printf('%03d', n) using first(value) group by id))
to 'in/members.csv';
