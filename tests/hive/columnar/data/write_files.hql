-- Hive 4.0.1 wrote every_type.orc, .parquet and .avro with this script, under TZ=America/Los_Angeles.
source data/every_type.hql;
create table as_orc stored as orc as select * from every_type;
create table as_parquet stored as parquet tblproperties ('parquet.compression'='SNAPPY') as select * from every_type;
set hive.exec.compress.output=true;
create table as_avro like every_type stored as avro;
insert into as_avro select * from every_type;
-- And runs.orc, whose 2,500 rows in groups of 1,000 hold every kind of run. runs_0.11.orc has the first encodings.
create table runs stored as orc tblproperties ('orc.row.index.stride'='1000', 'orc.compress.size'='1024') as
select pos as id, if(pos % 7 = 0, null, pos % 3 = 0) as flag, cast(pos div 50 as tinyint) as tiny,
  if(pos % 97 = 0, 1000000000000 + pos, pos * pos % 13 - 4) as outliers, 1000000 - pos * pos as falling,
  pos div 4 as repeats, concat('key', pos % 9) as few, if(pos % 5 = 0, null, array(pos % 2, pos % 3)) as pair
from (select posexplode(split(space(2499), ' ')) as (pos, blank)) numbers;
create table old_runs stored as orc
tblproperties ('orc.row.index.stride'='1000', 'orc.write.format'='0.11', 'orc.compress'='SNAPPY') as select * from runs;
