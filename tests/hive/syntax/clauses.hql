-- Where one clause ends and the next begins.
create table 1st (`select` int, `a b` string, sort int, year int);
insert into 1st values (1, 'x', 30, 2020), (2, 'y', 20, 2021), (3, 'y', 10, 2022);
select /*+ MAPJOIN(t) */ t.`select` limit_, `A B`, sort sort, year year from default.1st t order by `a b` desc, sort limit 1, 2;
from 1st select `a b`, sum(sort) total group by `a b` having sum(sort) > 0 order by `a b` limit 1 offset 1;
select (sort + year) * 2 s from 1st order by s;
select 1 n union all select 3 union all select 2 order by n desc limit 2;
select * from ((select sort from 1st order by sort limit 1) union all (select 5 sort)) t order by sort;
select * from (select 1 n union all select 2 intersect select 2) t;
with named (a, b) as (select `select`, year from 1st) select b from named where a in (select min(sort) div 5 from 1st);
select a.year, b.n from (1st a join (select 10 n) b on a.sort = b.n);
select t.year, v.n from 1st t, lateral table(values (1), (2)) v (n) where sort = 10 order by n;
select year, sum(sort) over (w rows 1 preceding) from 1st window w as (order by year) order by year;
