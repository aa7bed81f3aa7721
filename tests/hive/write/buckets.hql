-- Which file each row goes to, under both of Hive's hash functions.
create table numbers as select n, concat('s', n) as s from (select explode(array(5, 3, -8, 1, 9, 2, 7, 40)) as n) t;
create table murmur (n int, s string) clustered by (n) sorted by (n desc) into 4 buckets;
create table legacy (n int, s string) clustered by (s, n) into 3 buckets tblproperties ('bucketing_version'='1');
insert into murmur select * from numbers;
insert into murmur values (5, 'again');
insert into legacy select * from numbers;
select regexp_extract(input__file__name, '[^/]*$', 0), n, s from murmur order by n, s;
select regexp_extract(input__file__name, '[^/]*$', 0), n from legacy order by n;

insert overwrite table murmur select * from numbers;
select n from murmur where input__file__name like '%000001_0';
select n from murmur tablesample (bucket 2 out of 2) order by n;
