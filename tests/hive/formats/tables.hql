-- Files that name other files, emptied columns, and the columns of OpenCSVSerde.
create external table linked (line string) stored as inputformat 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat'
outputformat 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat' location '${system:user.dir}/data/linked';
select count(*), sum(length(line)) from linked;

create table visits (id int, who string) partitioned by (day int) stored as rcfile;
insert into visits values (1, 'ann', 1), (2, 'bo', 2);
truncate table visits partition (day=2) columns (who);
select * from visits;

create external table typed (id int, a date, b boolean) row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
location '${system:user.dir}/data/csv';
describe typed;
select * from typed limit 2;

create table raw (a binary, b int) row format serde 'org.apache.hadoop.hive.serde2.MultiDelimitSerDe'
with serdeproperties ('field.delim'='==');
insert into raw select binary('a b'), 1;
dfs -cat ${hiveconf:hive.metastore.warehouse.dir}/raw/*;
