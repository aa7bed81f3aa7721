-- Partitions keep the types that they were written with, and are read as the table's.
set hive.metastore.disallow.incompatible.col.type.changes=false;
create table t (n int, moment timestamp, s struct<a:int,b:boolean>) partitioned by (p string);
insert into t values (300, timestamp '2020-01-01 00:00:01', named_struct('a', 1, 'b', true), 'x'),
  (2, timestamp '1970-01-01 00:01:00', named_struct('a', 2, 'b', false), null);
alter table t replace columns (n tinyint, moment smallint, s struct<a:string,b:string,c:date>, added int);
select * from t where p = 'x';
alter table t change s s struct<a:double>;
select s from t where p = 'x';
select n from t where p is not null;
select n from t where p is null;
select n, p from t where p <> 'x';
