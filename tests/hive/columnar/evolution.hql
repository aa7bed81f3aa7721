set hive.stats.autogather=false;
set hive.metastore.disallow.incompatible.col.type.changes=false;

-- ORC matches columns by position, and the members of structs by name.
create table o (a int, b string, c double, d decimal(6,2), e timestamp, s struct<x:int,y:string>) stored as orc;
insert into o values
  (70000, '12', 1.9, 1.50, '2001-02-03 04:05:06.7', named_struct('x', 1, 'y', 'one')),
  (5, ' 12', 3e10, -300.00, '1960-01-01 00:00:00.5', named_struct('x', 2, 'y', 'two'));
alter table o change a renamed smallint;
alter table o change b b int;
alter table o change c c int;
alter table o change d d string;
alter table o change e e bigint;
alter table o change s s struct<y:string,z:int,x:bigint>;
alter table o add columns (added date);
select * from o;
set orc.force.positional.evolution=false;
select renamed, b from o;

-- Parquet matches by name, in any case.
create table p (a int, b float, c bigint, d decimal(6,2), s struct<x:int,y:string>) stored as parquet;
insert into p values (70000, 1.1, 5000000000, 1.50, named_struct('x', 1, 'y', 'one')), (5, 2, 6, 3, named_struct('x', 2, 'y', 'two'));
create external table by_name (s struct<y:string,z:int>, d int, missing string, C int, b double, a smallint)
stored as parquet location '${hiveconf:hive.metastore.warehouse.dir}/p';
select * from by_name;

-- Avro fills what a file lacks from the defaults of the table's schema.
create table v stored as avro tblproperties ('avro.schema.literal'='{"type": "record", "name": "v", "fields": [
  {"name": "n", "type": "int"}, {"name": "dropped", "type": {"type": "array", "items": "string"}},
  {"name": "old", "type": ["string", "null"]}, {"name": "suit", "type": {"type": "enum", "name": "s", "symbols": ["A", "B"]}}]}');
insert into v select 1, array('x', 'y'), 'kept', 'B';
alter table v set tblproperties ('avro.schema.literal'='{"type": "record", "name": "v", "fields": [
  {"name": "suit", "type": {"type": "enum", "name": "s", "symbols": ["B", "C", "A"]}}, {"name": "n", "type": ["null", "double"]},
  {"name": "fresh", "aliases": ["old"], "type": ["null", "string"]}, {"name": "count", "type": "long", "default": 42},
  {"name": "tags", "type": {"type": "map", "values": "int"}, "default": {"a": 1}}]}');
select * from v;

-- Each partition keeps its format.
create table mixed (id int) partitioned by (kind string);
insert into mixed partition (kind='text') values (3);
alter table mixed set fileformat parquet;
insert into mixed partition (kind='parquet') values (2);
alter table mixed set fileformat orc;
insert into mixed partition (kind='orc') values (1);
alter table mixed change id id bigint;
alter table mixed add columns (note string);
select * from mixed order by id;
