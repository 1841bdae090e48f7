create table dim_customer (
    customer_sk bigint primary key, version integer, valid_from datetime(3), valid_to datetime(3), is_current boolean,
    customer_code varchar(12) collate utf8mb4_general_ci,
    first_name varchar(40), last_name varchar(40), email varchar(80), phone varchar(24),
    street varchar(80), city varchar(40), country varchar(2), segment varchar(20), credit_limit decimal(12, 2),
    birth_date date
) collate utf8mb4_bin;
load data local infile 'in/dim_customer.csv' into table dim_customer character set utf8mb4
fields terminated by ',' optionally enclosed by '"' escaped by '' ignore 1 lines
(customer_sk, version, valid_from, valid_to, is_current, customer_code, first_name, last_name, @email, @phone,
    street, city, country, segment, credit_limit, @birth_date)
set email = nullif(@email, ''), phone = nullif(@phone, ''), birth_date = nullif(@birth_date, '');
insert into dim_customer (customer_sk, version) values (0, 1);
create index by_code on dim_customer (customer_code);
analyze table dim_customer;
