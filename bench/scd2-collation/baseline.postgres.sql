set temp_buffers = '512MB';
set jit = off;
begin;
create temp table snapshot (
    customer_code citext, first_name text, last_name text, email text, phone text, street text, city text,
    country text, segment text, credit_limit numeric(12, 2), birth_date date, snapshot_date date
);
\copy snapshot from 'in/customers.csv' csv header

create temp table delta as
select * from (
    select s.*, d.customer_sk, d.version,
        (s.email, s.phone) is distinct from (d.email, d.phone) as type1,
        (s.first_name, s.last_name, s.street, s.city, s.country, s.segment, s.credit_limit, s.birth_date) is distinct from
        (d.first_name, d.last_name, d.street, d.city, d.country, d.segment, d.credit_limit, d.birth_date) as type2
    from snapshot s left join dim_customer d on d.customer_code = s.customer_code and d.is_current
) compared where type1 or type2;

set enable_hashjoin = off;  -- few rows are left, so the indexes are quicker
set enable_mergejoin = off;
update dim_customer d set email = c.email, phone = c.phone
from delta c where c.type1 and c.customer_sk is not null and d.customer_code = c.customer_code;

update dim_customer d set valid_to = c.snapshot_date, is_current = false
from delta c where c.type2 and d.customer_sk = c.customer_sk;

insert into dim_customer
select (select max(customer_sk) from dim_customer) + row_number() over (), coalesce(version + 1, 1),
    case when version is null then '1900-01-01' else snapshot_date end, '2199-12-31 23:59:59.999', true, customer_code,
    first_name, last_name, email, phone, street, city, country, segment, credit_limit, birth_date
from delta where type2;
commit;
