-- Kettle keeps dates as milliseconds.
.import --csv --schema temp in/orders.csv incoming
insert into orders
select order_id, customer_code, unixepoch(ordered_at) * 1000, status, unixepoch(shipped_on) * 1000,
    items, total, ship_street, ship_city, nullif(note, '')
from incoming;
