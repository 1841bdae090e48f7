copy (select sale_id, quantity, unit_price from sales(scaled(100000), 10, 10)) to 'in/sales.csv';
