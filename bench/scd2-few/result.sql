-- Everything but the surrogate key's value. The end of time is cut to a date, as drivers differ on its milliseconds.
select customer_sk = 0, version, valid_from, cast(valid_to as date), is_current, customer_code, first_name, last_name,
    email, phone, street, city, country, segment, credit_limit, birth_date
from dim_customer where version > 1 or not is_current;
