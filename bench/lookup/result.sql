select * from lines;
