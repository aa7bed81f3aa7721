-- How values become partitions' names, and which partitions a statement replaces.
create table typed (a int)
partitioned by (i int, d date, c char(4), m decimal(5,2), f double, b boolean, t timestamp);
insert into typed partition (i='01', d='2020-1-2', c='ab', m=1.50, f=1, b='TRUE', t='2020-01-01 10:00:00.0') values (1);
insert into typed values
  (2, '01', '2020-1-2', 'ab', 1.50, 1, 'TRUE', '2020-01-01 10:00:00.0'),
  (3, 'x', 'x', 'abcdefg', 'x', 1e20, 'FALSE', null);
show partitions typed;
select * from typed order by a;

create table events (n int) partitioned by (day string, kind string);
insert into events partition (day='mon', kind) values (1, 'a/b'), (2, ''), (3, null), (4, '50% = half');
insert into events partition (kind='none', day='tue') select 1 where false;
insert into events partition (day='tue', kind) (kind, n) values ('a/b', 5);
show partitions events;
select * from events order by n;
select count(*) from events where kind is null;

insert overwrite table events partition (day, kind) select n * 10, day, kind from events where n = 1;
insert overwrite table events partition (day='tue', kind='a/b') if not exists values (6);
insert overwrite table events partition (day='wed', kind='a/b') if not exists values (7);
select * from events order by n;

-- A partition keeps the columns that it was made with.
alter table events add columns (note string);
insert overwrite table events partition (day='wed', kind='a/b') values (8, 'unseen');
insert into events partition (day='thu', kind='a/b') values (9, 'seen');
alter table events change n n string;
select * from events where kind = 'a/b' order by n;
