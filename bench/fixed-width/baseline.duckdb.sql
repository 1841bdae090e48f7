copy (
    select line[1:9]::bigint as id, rtrim(line[10:39]) as name, rtrim(line[40:79]) as street, rtrim(line[80:99]) as country,
        strptime(line[100:107], '%Y%m%d')::date as paid_on, line[108:117]::decimal(12, 2) as amount
    from read_csv('in/payments.txt', header = false, auto_detect = false, delim = '\t', quote = '', columns = {line: text})
) to 'out/payments.csv';
