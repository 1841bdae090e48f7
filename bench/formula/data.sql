-- Order lines, some without an email address or a discount.
copy (
    select 1 + i as line, first_name(i) || ' ' || last_name(i) || if(chance(i, 'space', 20), ' ', '') as customer,
        case when chance(i, 'email', 90) then email(i, 'mail.example') end as email,
        moment(i, 'ordered')::date as ordered_on, 1 + below(i, 'quantity', 24) as quantity, amount(i, 'price', 400) as price,
        case when chance(i, 'discounted', 30) then below(i, 'discount', 40) end as discount
    from range(scaled(1500000)) t(i)
) to 'in/orders.csv';
