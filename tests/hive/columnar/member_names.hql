-- Members keep their case only where rows of ORC or Parquet are fetched with no job.
set hive.stats.autogather=false;
create table as_orc (s struct<Id:int,Parts:array<struct<Size:int>>>) stored as orc;
create table as_parquet like as_orc stored as parquet;
create table as_avro like as_orc stored as avro;
from (select named_struct('Id', 1, 'Parts', array(named_struct('Size', 2))) s) one
insert into as_orc select s insert into as_parquet select s insert into as_avro select s;
select * from as_orc;
select * from as_avro;
select s, s.parts, s.parts[0], array(s) from as_parquet where s.id = 1 limit 1;
select part from as_parquet lateral view explode(s.parts) parts as part;
set hive.cli.print.header=true;
select s.id, max(s) from as_parquet group by s.id;
select date '1319-02-02' - interval '2-2' year to month;
