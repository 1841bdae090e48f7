copy (
    select printf('AC-%06d', i) as account, first_name(i) || ' ' || last_name(i) as owner, city(i) as city,
        i % 97 as units, amount(i, 'price', 900) as price, amount(i, 'total', 90000) as total,
        date '2020-01-01' + (i % 1500)::integer as "day"
    from range(least(scaled(60000), 65535)) t(i) order by noise(i, 'order')
) to 'in/sales.csv';
