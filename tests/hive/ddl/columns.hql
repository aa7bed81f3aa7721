-- Changing the columns of a table, with and without its partitions.
set hive.cli.print.header=true;
create table t (id int comment 'two\nlines', Detail struct<Size:int,tags:array<string>>, a_name_of_more_than_twenty_letters string)
  partitioned by (day string comment 'of sale');
describe t;
set hive.cli.print.header=false;
describe t detail;
describe t detail.tags.$elem$;
show columns in t;
show sorted columns in t like 'd*';
create table u (a int, b string) partitioned by (p int);
insert into u values (1, 'x', 1), (2, 'y', 2);
alter table u add columns (c double comment 'new');
alter table u partition (p=1) change a a bigint;
describe u partition (p=1);
describe u partition (p=2);
alter table u change a n string comment 'wider' cascade;
describe u partition (p=2);
alter table u change b b string first;
alter table u change b b string after n;
alter table u replace columns (only_one string);
alter table u partition column (p bigint comment 'longer');
describe u;
select * from u order by p;
create table copy like u;
describe copy;
create table made partitioned by (p) as select p, only_one, 1.5 from u;
describe made;
select * from made order by p;
create table avro (small tinyint comment 'widened', names map<string,smallint>) stored as avro;
describe avro;
create table from_schema stored as avro tblproperties ('avro.schema.literal'='{"type":"record","name":"r","fields":[
  {"name":"Id","type":["null","long"],"doc":"key"},
  {"name":"at","type":{"type":"record","name":"point","fields":[{"name":"x","type":"double"}]}},
  {"name":"path","type":{"type":"array","items":"point"}},
  {"name":"either","type":["int","string"]},
  {"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":7,"scale":2}}]}');
describe from_schema;
create table json (a int comment 'lost') stored as jsonfile;
describe json;
