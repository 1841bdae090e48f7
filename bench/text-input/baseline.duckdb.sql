copy (
    select * replace (trim(name) as name)
    from read_csv('in/payments.txt', header = true, auto_detect = false, delim = ';', escape = '"', comment = '#',
        nullstr = 'N/A', dateformat = '%d.%m.%Y', decimal_separator = ',', columns = {
            id: bigint, name: text, email: text, street: text, country: text, paid_on: date, amount: 'decimal(12, 2)'})
) to 'out/payments.csv';
