copy (select order_id, status, ship_city, items from orders(scaled(500000), true)) to 'in/orders.csv';
