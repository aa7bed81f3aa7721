-- A SerDe and an input format from a user's jar.
!sh data/compile;
add jar formats.jar;
create external table pairs row format serde 'sample.PairsSerDe' location '${system:user.dir}/data/pairs';
select * from pairs;
select name, size(tags) from pairs where `count` > 2 and name <> 'tea';
select count(*) from pairs;

create external table titled (name string, `count` string) row format serde 'sample.PairsSerDe'
location '${system:user.dir}/data/titled' tblproperties ('skip.header.line.count'='1', 'skip.footer.line.count'='1');
select * from titled;

create table copy row format serde 'sample.PairsSerDe' with serdeproperties ('pairs.sign'=':');
insert into copy select * from pairs where name is not null;
dfs -cat ${hiveconf:hive.metastore.warehouse.dir}/copy/*;
set hive.exec.compress.output=true;
set mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.GzipCodec;
insert overwrite table copy select * from titled;
dfs -text ${hiveconf:hive.metastore.warehouse.dir}/copy/000000_0.gz;
select * from copy;

create external table framed (id int, word string) row format delimited fields terminated by ','
stored as inputformat 'sample.BarInputFormat' outputformat 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
location '${system:user.dir}/data/framed';
select id, length(word) from framed;
