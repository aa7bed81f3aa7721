-- The SerDes of text files.
create external table csv (id string, a string, b string) row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
location '${system:user.dir}/data/csv';
select * from csv;
create external table semicolons (id string, a string, b string) row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
with serdeproperties ('separatorChar'='\073', 'quoteChar'="'", 'escapeChar'='#') location '${system:user.dir}/data/semicolons';
select * from semicolons;
create table csv_copy (id string, a string, b string) row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde';
insert into csv_copy select * from csv;
dfs -cat ${hiveconf:hive.metastore.warehouse.dir}/csv_copy/*;

create external table log (host string, verb varchar(3), status int, seconds double, cached boolean, logged date)
row format serde 'org.apache.hadoop.hive.serde2.RegexSerDe'
with serdeproperties ('input.regex'='([0-9.]+) (GET|POST) (\\S+) (\\S+) (\\S+)(?: (\\S+))?', 'input.regex.case.insensitive'='true')
location '${system:user.dir}/data/log';
select * from log;

create external table multi (id int, name string, tags array<string>) row format serde 'org.apache.hadoop.hive.serde2.MultiDelimitSerDe'
with serdeproperties ('field.delim'='~~', 'collection.delim'='|') location '${system:user.dir}/data/multi';
select * from multi;
create table multi_copy like multi;
insert into multi_copy select * from multi;
dfs -cat ${hiveconf:hive.metastore.warehouse.dir}/multi_copy/*;

create external table json (id int, name string, price decimal(5,2), ok boolean, sold timestamp, tags array<string>,
  stock map<string,int>, maker struct<id:int,since:date>)
stored as jsonfile location '${system:user.dir}/data/json';
select * from json;
create table json_copy stored as jsonfile as select * from json where id in (1, 3);
dfs -cat ${hiveconf:hive.metastore.warehouse.dir}/json_copy/*;
