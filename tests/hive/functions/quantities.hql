create table numbers (id int, t tinyint, i int, b bigint, f float, d double, m decimal(12,4), w decimal(38,18), s string)
row format delimited fields terminated by ',';
load data local inpath 'data/numbers.csv' into table numbers;

select sum(t), sum(b), sum(f), sum(m), sum(w), sum(s), avg(t), avg(f), avg(m), avg(s), min(f), max(m), min(s), `$sum0`(i) from numbers;
select `$sum0`(i), `$sum0`(m), `$sum0`(d), approx_distinct(s) from numbers where id = 5;
select approx_distinct(pos % 400), approx_distinct(pos % 2000), approx_distinct(concat('k', pos)), approx_distinct(pos * 3L)
from (select posexplode(split(space(29999), ' '))) places;
select split_map_privs('1 0 0 1 0 0 0 0 1'), split_map_privs(null);
