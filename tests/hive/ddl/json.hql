-- test: varies "owner":"[^"]*"
create table t (a int comment 'c', b string) partitioned by (p string, q int);
alter table t add partition (p='a b/c', q=1);
create view v as select a from t;
create database d comment 'x' with dbproperties ('k'='v');
set hive.ddl.output.format=json;
show tables;
show extended tables;
show views;
show databases;
show partitions t;
describe t;
describe t a;
describe database d;
describe database extended d;
