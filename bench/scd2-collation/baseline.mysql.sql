create temporary table snapshot (
    customer_code varchar(12) collate utf8mb4_general_ci,
    first_name varchar(40), last_name varchar(40), email varchar(80), phone varchar(24),
    street varchar(80), city varchar(40), country varchar(2), segment varchar(20), credit_limit decimal(12, 2),
    birth_date date, snapshot_date date
) engine MyISAM collate utf8mb4_bin;
load data local infile 'in/customers.csv' into table snapshot character set utf8mb4
fields terminated by ',' optionally enclosed by '"' escaped by '' ignore 1 lines
(customer_code, first_name, last_name, @email, @phone, street, city, country, segment, credit_limit, @birth_date, snapshot_date)
set email = nullif(@email, ''), phone = nullif(@phone, ''), birth_date = nullif(@birth_date, '');

set transaction isolation level read committed;
start transaction;
create temporary table delta engine MyISAM
select s.*, d.customer_sk, d.version,
    not (s.email, s.phone) <=> (d.email, d.phone) as type1,
    not (s.first_name, s.last_name, s.street, s.city, s.country, s.segment, s.credit_limit, s.birth_date) <=>
        (d.first_name, d.last_name, d.street, d.city, d.country, d.segment, d.credit_limit, d.birth_date) as type2
from snapshot s left join dim_customer d on d.customer_code = s.customer_code and d.is_current
having type1 or type2;

update delta c straight_join dim_customer d on d.customer_code = c.customer_code
set d.email = c.email, d.phone = c.phone where c.type1;

update delta c straight_join dim_customer d on d.customer_sk = c.customer_sk
set d.valid_to = c.snapshot_date, d.is_current = false where c.type2;

select max(customer_sk) into @key from dim_customer;
insert into dim_customer
select @key := @key + 1, coalesce(version + 1, 1), if(version is null, '1900-01-01', snapshot_date),
    '2199-12-31 23:59:59.999', true, customer_code,
    first_name, last_name, email, phone, street, city, country, segment, credit_limit, birth_date
from delta where type2;
commit;
