-- A Windows export with semicolons, padded names, N/A for nothing, and a comment line now and then.
copy (
    select case when i % 5000 = 4999 then '# page ' || i // 5000 else concat_ws(';',
        1 + i, rpad(first_name(i) || ' ' || last_name(i), 30, ' '),
        case when chance(i, 'email', 90) then email(i, 'mail.example') else 'N/A' end,
        '"' || replace(street(i), '"', '""') || '"', country(i), strftime(moment(i, 'paid'), '%d.%m.%Y'),
        replace(amount(i, 'paid', 2500)::text, '.', ',')) end as "id;name;email;street;country;paid_on;amount"
    from range(scaled(1500000)) t(i)
) to 'in/payments.txt' (quote '', delimiter '\t', new_line '\r\n');
