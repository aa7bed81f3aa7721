-- test: varies \w{3} \w{3} \d\d [\d:]{8} UTC \d{4}|\b1\d{9}(\d{3})?\b
-- test: varies (?m)(Owner:|owner:|last_modified_by).*|\w+\tUSER\t
-- Hive records its own class for sequence files in CREATE, and Hadoop's in ALTER. skep records the first in both.
-- test: varies [\w.]*SequenceFileOutputFormat
create database shop comment 'ours' with dbproperties ('b'='1', 'a'='2');
describe database extended shop;
describe database default;
show create database shop;
create table plain (a int comment 'it\'s; a\nb', s struct<X:int,y:uniontype<int,string>>) comment 'zwölf\nlines';
describe formatted plain;
show create table plain;
show tblproperties plain;
create external table shop.sales (a int, b string) partitioned by (p string comment 'key', q int)
  clustered by (a, b) sorted by (b desc, a) into 4 buckets
  row format delimited fields terminated by '\t' escaped by '\\' collection items terminated by '\002'
    map keys terminated by ':' lines terminated by '\n' null defined as ''
  location '${system:user.dir}/sales' tblproperties ('k'='v\'x', 'z'='é');
alter table shop.sales add partition (p='a b/c', q=01);
describe formatted shop.sales;
describe formatted shop.sales partition (p='a b/c', q=1);
show create table shop.sales;
alter table shop.sales set serdeproperties ('field.delim'='|');
alter table shop.sales not sorted;
alter table shop.sales set fileformat sequencefile;
alter table shop.sales unset tblproperties ('z');
show create table shop.sales;
show table extended in shop like 'sales';
create table copy like shop.sales;
show create table copy;
create table `odd/name` (a int, b string) skewed by (a, b) on ((1, 'x'), (2, 'y')) stored as directories stored as orc;
describe formatted `odd/name`;
show create table `odd/name`;
create table parent (id int constraint pk primary key disable rely, n int constraint nn not null,
  d string constraint dv default 'x', constraint ck check (id < n) enable);
create table child (a int, b int, constraint fk foreign key (a) references parent (id) disable, constraint uk unique (a, b) disable);
alter table parent rename to elder;
describe formatted elder;
describe formatted child;
create view v (x comment 'first', y) comment 'about' as select *
  from (select a, s.x
    from plain) t where a > 1;
describe formatted v;
