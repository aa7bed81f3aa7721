-- test: timezone Europe/Berlin
-- data/write_files.hql tells how the files were made.
source data/every_type.hql;
create table as_orc like every_type stored as orc;
create table as_parquet like every_type stored as parquet;
create table as_avro like every_type stored as avro;
load data local inpath 'data/every_type.orc' into table as_orc;
load data local inpath 'data/every_type.parquet' into table as_parquet;
load data local inpath 'data/every_type.avro' into table as_avro;
select id, flag, tiny, small, big, single, wide, price, huge, name, code, label, hex(bytes), day, moment, numbers, grid, scores, place from as_orc;
select id, flag, tiny, small, big, single, wide, price, huge, name, code, label, hex(bytes), day, moment, numbers, grid, scores, place from as_parquet;
select id, flag, tiny, small, big, single, wide, price, huge, name, code, label, hex(bytes), day, moment, numbers, grid, scores, place from as_avro;
select id from as_orc where name = 'Zoë' and price between 6 and 7 and code = 'ab';
select id from as_parquet where name > 'Zoë' or day < date '1000-01-01';

create table runs like file orc '${system:user.dir}/data/runs.orc' stored as orc;
describe runs;
load data local inpath 'data/runs.orc' into table runs;
load data local inpath 'data/runs_0.11.orc' into table runs;
select count(*), count(flag), sum(if(flag, id, 0)), sum(tiny * id), sum(outliers), sum(falling), sum(repeats), max(few), sum(pair[1] * id) from runs;
select * from runs where id in (2000, 2037, 2499);
