-- test: unrecorded each statement but the last is refused, and the rows are as they were
set hive.cli.errors.ignore=true;
create table t (id int, n int) partitioned by (p int) clustered by (id) into 2 buckets stored as orc tblproperties ('transactional'='true');
create table plain (id int);
insert into t values (1, 10, 1);
insert into plain values (1), (1), (2);
delete from plain;
update t set p = 2;
update t set id = 2;
update t set m = 2;
update t set n = 1, n = 2;
merge into t using plain s on t.id = s.id when matched then delete when not matched then insert values (s.id, 0, 1);
merge into t using plain s on t.id = s.id when matched then delete when matched then update set n = 1;
select * from t;
