-- The bytes that are written.
create table plain (a int, b double, c decimal(5,2), d char(4), e binary, f timestamp, g boolean,
  h array<array<string>>, i map<string,struct<x:int,y:string>>, j uniontype<int,string>, k string)
row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by ':' null defined as 'nil';
insert into plain
select 1, 1e7, 2.5, 'ab', binary('teas'), timestamp '2023-11-05 01:30:09.120', true,
  array(array('a', 'b'), array(cast(null as string))), map('k', named_struct('x', 1, 'y', cast(null as string))),
  create_union(1, 2, 'u'), 'the last, with a comma';
dfs -cat ${hiveconf:hive.metastore.warehouse.dir}/plain/*;

create table escaped (a string, b array<string>)
row format delimited fields terminated by ',' escaped by '\\' collection items terminated by '|'
tblproperties ('serialization.escape.crlf'='true');
insert into escaped select 'a,b\\c\nd\re', array('x|y', '\\N');
dfs -cat ${hiveconf:hive.metastore.warehouse.dir}/escaped/*;
select hex(a), b from escaped;

create table latin (a string) tblproperties ('serialization.encoding'='ISO-8859-1');
insert into latin values ('café €');
alter table latin set tblproperties ('serialization.encoding'='UTF-8');
select hex(a) from latin;

set hive.exec.compress.output=true;
set mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.GzipCodec;
create table packed (a int);
insert into packed values (1), (2);
dfs -text ${hiveconf:hive.metastore.warehouse.dir}/packed/000000_0.gz;
