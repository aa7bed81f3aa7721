-- test: timezone Europe/Berlin
source data/every_type.hql;
create table as_orc stored as orc as select * from every_type;
create table as_parquet stored as parquet as select * from every_type;
create table as_avro like every_type stored as avro;
insert into as_avro select * from every_type;
select id, flag, tiny, small, big, single, wide, price, huge, name, code, label, hex(bytes), day, moment, numbers, grid, scores, place from as_orc;
select id, flag, tiny, small, big, single, wide, price, huge, name, code, label, hex(bytes), day, moment, numbers, grid, scores, place from as_parquet;
select id, flag, tiny, small, big, single, wide, price, huge, name, code, label, hex(bytes), day, moment, numbers, grid, scores, place from as_avro;

create table choices (id int, choice uniontype<int,string,array<int>>) stored as orc tblproperties ('orc.compress'='SNAPPY');
insert into choices select id, if(id = 3, null, create_union(id % 3, id, name, numbers)) from every_type;
select * from choices;

set hive.parquet.write.int64.timestamp=true;
set hive.parquet.timestamp.time.unit=nanos;
create table nanos stored as parquet as select id, moment from every_type;
select * from nanos;
