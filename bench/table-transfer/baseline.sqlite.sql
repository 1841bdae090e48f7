attach replace((select file from pragma_database_list where name = 'main'), 'dw.db', 'erp.db') as erp;
insert into main.orders select * from erp.orders;
