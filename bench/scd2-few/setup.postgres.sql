create table dim_customer (
    customer_sk bigint, version integer, valid_from timestamp, valid_to timestamp, is_current boolean,
    customer_code varchar(12), first_name varchar(40), last_name varchar(40), email varchar(80), phone varchar(24),
    street varchar(80), city varchar(40), country varchar(2), segment varchar(20), credit_limit numeric(12, 2),
    birth_date date
);
insert into dim_customer (customer_sk, version) values (0, 1);
create temp table size (members bigint);
\copy size from 'in/size.csv' csv
insert into dim_customer (customer_sk, version, valid_from, valid_to, is_current, customer_code, city)
select i + 1, 1, '1900-01-01', '2199-12-31 23:59:59.999', true, 'C' || lpad(i::text, 8, '0'), 'Lyon'
from size, generate_series(0, members - 1) i;
alter table dim_customer add primary key (customer_sk);
create index on dim_customer (customer_code);
vacuum analyze dim_customer;
