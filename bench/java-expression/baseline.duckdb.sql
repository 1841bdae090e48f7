copy (
    select line, upper(trim(customer)) || ' - ' || line as label, if(email is null, 'none', split_part(email, '@', 2)) as domain,
        year(ordered_on) || '-Q' || quarter(ordered_on) as quarter,
        (quantity * price * (1 - coalesce(discount, 0) * 0.01))::decimal(18, 4) as net, quantity // 6 as cases,
        case when net >= 3000 then 'large' when net >= 500 then 'medium' else 'small' end as band
    from read_csv('in/orders.csv', header = true, escape = '"', auto_detect = false, columns = {
        line: bigint, customer: text, email: text, ordered_on: date, quantity: smallint, price: 'decimal(8, 2)', discount: tinyint})
) to 'out/orders.csv';
