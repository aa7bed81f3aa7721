set hive.strict.timestamp.conversion=false;
create table numbers (id int, t tinyint, i int, b bigint, f float, d double, m decimal(12,4), w decimal(38,18), s string)
row format delimited fields terminated by ',';
load data local inpath 'data/numbers.csv' into table numbers;

select id, cast(s as tinyint), cast(s as bigint), cast(s as float), cast(s as double), cast(s as decimal(5,1)), cast(s as boolean) from numbers;
select id, cast(i as tinyint), cast(b as int), cast(b as float), cast(b as decimal(12,2)), cast(t as boolean), cast(i as char(3)) from numbers;
select id, cast(d as int), cast(d as bigint), cast(d as float), cast(d as decimal(30,2)), cast(f as double), cast(f as decimal(20,10)), cast(f as string) from numbers;
select id, cast(m as tinyint), cast(w as bigint), cast(w as double), cast(m as decimal(8,2)), cast(m as string), cast(w as varchar(6)) from numbers;
select id, cast(i as timestamp), cast(m as timestamp), cast(cast(i as timestamp) as bigint), cast(cast(m as timestamp) as double) from numbers;
select cast(true as string), cast(true as int), cast('' as boolean), cast('no' as boolean), cast(cast('é' as binary) as string);
