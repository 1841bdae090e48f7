copy (select scaled(5000000)) to 'in/size.csv' (header false);
copy (
    select * replace (customer_code(below(customer_code[2:], 'few', scaled(5000000))) as customer_code),
        date '2025-01-02' as snapshot_date
    from customers(10, false)
) to 'in/customers.csv';
