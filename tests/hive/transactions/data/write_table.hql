-- Hive 4.0.1 wrote the folder ledger with this script.
set hive.support.concurrency=true;
set hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;
create table ledger (id int, note string) clustered by (id) into 2 buckets stored as orc tblproperties ('transactional'='true');
insert into ledger values (0, 'overwritten');
insert overwrite table ledger values (1, 'one'), (2, 'two'), (3, 'three'), (4, 'four');
update ledger set note = upper(note) where id < 3;
delete from ledger where id = 4;
merge into ledger using (select 2 as id union all select 3 union all select 5) s on ledger.id = s.id
when matched and s.id = 2 then delete
when matched then update set note = 'merged'
when not matched then insert values (s.id, 'five');
select row__id, * from ledger order by id;
