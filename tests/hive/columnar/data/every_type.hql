-- Makes the text table every_type, for other scripts to SOURCE.
create table every_type (
  id int, flag boolean, tiny tinyint, small smallint, big bigint, single float, wide double,
  price decimal(9,2), huge decimal(38,10), name string, code char(5), label varchar(4), bytes binary,
  day date, moment timestamp, numbers array<int>, grid array<array<string>>,
  scores map<string,struct<best:double,days:array<date>>>, place struct<city:string,zip:int>)
row format delimited fields terminated by '|' collection items terminated by ',' map keys terminated by '=';
load data local inpath 'data/every_type.txt' into table every_type;
