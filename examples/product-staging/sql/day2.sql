update mara set matkl = 'GUARDA' where mandt = '100' and matnr = '000000000000010002';
update mara set ntgew = 1.275 where mandt = '100' and matnr = '000000000000010001';
insert into mara values
  ('100', '000000000000010004', '20240507', 'FERT', 'BLANCO', 'RIOJA', 'BOT', 1.200, null);
insert into makt values ('100', '000000000000010004', 'S', 'Viura Fermentado en Barrica');
