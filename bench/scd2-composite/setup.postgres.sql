create table dim_customer (
    customer_sk bigint, version integer, valid_from timestamp, valid_to timestamp, is_current boolean,
    customer_code varchar(12), first_name varchar(40), last_name varchar(40), email varchar(80), phone varchar(24),
    street varchar(80), city varchar(40), country varchar(2), segment varchar(20), credit_limit numeric(12, 2),
    birth_date date
);
insert into dim_customer (customer_sk, version) values (0, 1);
\copy dim_customer from 'in/dim_customer.csv' csv header
alter table dim_customer add primary key (customer_sk);
create index on dim_customer (country, customer_code);
vacuum analyze dim_customer;
