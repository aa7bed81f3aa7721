-- test: unrecorded every statement fails, and the messages are skep's own
set hive.cli.errors.ignore=true;
selct 1;
select a form t;
select a from t wher a = 1;
select a,
       from t;
select a from t group bye a;
select (1 + 2 from t;
select 1 +; select ‘a’;
select a — b;
select ${missing};
select prénom from t;
select 2bd;
select a from t order by a sort by b;
select a from t cluster by a order by b;
create table t (order int);
create table t (a strng);
create table t (a varchar);
create table t (a decimal(39, 2));
create table t (a datetime);
create table t (a int) stored as orc stored as textfile;
create table t (a int) row format delimited fields terminted by ',';
create table t (a int) tblproperties ('db.password' = 'hunter2', 'url' = 'db://ann:hunter2@host') oops;
insert overwrite t select 1;
alter table t add colums (a int);
select * from t tablesample (bucket 3 out of 2);
set hive.exec.dynamic.partition.mode=lenient;
select 'never closed;
