set hive.support.concurrency=true;
set hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;
set hive.stats.autogather=false;

create table stock (id int, name string, amount int default 7) partitioned by (shop string)
clustered by (id) into 2 buckets stored as orc tblproperties ('transactional'='true');
insert into stock values (1, 'nut', 10, 'north'), (2, 'bolt', 20, 'north'), (3, 'pin', null, 'south'), (4, 'rod', 40, null);
update stock set amount = amount + 1, name = upper(name) where id <> 2;
delete from stock where shop = 'north' and amount = 11;
select * from stock order by id;

create table news (id int, amount int);
insert into news values (2, 0), (3, 33), (4, null), (5, 50);
merge into stock s using news n on s.id = n.id
when matched and n.amount = 0 then delete
when matched then update set amount = coalesce(n.amount, -1)
when not matched then insert values (n.id, 'new', default, 'east');
select * from stock order by id;

delete from stock where id in (select id from news where amount = 33);
insert overwrite table stock partition (shop='east') select 6, 'only', 60;
select * from stock order by id;

-- Rows from before the table was transactional can be changed too.
create table converted (n int) stored as orc;
insert into converted values (1), (2);
insert into converted values (3), (4);
alter table converted set tblproperties ('transactional'='true');
update converted set n = n * 10 where n in (2, 3);
select * from converted order by n;
