-- Within the server: no row crosses the connection.
insert into orders select * from erp.orders;
