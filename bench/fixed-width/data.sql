copy (
    select lpad((1 + i)::text, 9, '0') || rpad(first_name(i) || ' ' || last_name(i), 30, ' ') || rpad(street(i), 40, ' ')
        || rpad(country(i), 20, ' ') || strftime(moment(i, 'paid'), '%Y%m%d') || lpad(amount(i, 'paid', 2500)::text, 10, '0')
    from range(scaled(1500000)) t(i)
) to 'in/payments.txt' (header false, quote '', delimiter '\t');
