select * from latest;
