create table parts (id int, padding string) partitioned by (k int) stored as orc tblproperties ('orc.compress'='NONE');
insert into parts select pos, concat(pos, space(2000)), pos % 40 from (select posexplode(split(space(19999), ' ')) as (pos, blank)) numbers;
select count(*), count(distinct k), count(distinct input__file__name), sum(if(id % 40 = k, 1, 0)) from parts;
