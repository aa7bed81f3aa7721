-- Filters and join keys that reach a table through a semi join, a shared result or a union.
create temporary table days as select n as id, n div 7 as week, 2000 + n div 10 as year
from (select posexplode(split(space(29), ' ')) as (n, blank)) numbers;
create temporary table sales as select if(n % 11 = 0, null, n % 33) as day_id, n as amount
from (select posexplode(split(space(199), ' ')) as (n, blank)) numbers;

select count(*), sum(s.amount) from sales s join days d on s.day_id = d.id
where d.week in (select week from days where id in (3, 22));

with totals as (select d.year, s.amount % 2 as odd, sum(s.amount) as total from sales s join days d on s.day_id = d.id
  group by d.year, s.amount % 2)
select a.odd, a.total, b.total from totals a join totals b on a.odd = b.odd
where a.year = 2000 and b.year = 2002 and a.total > 0 order by a.odd;

select d.week, sum(u.amount) from (select day_id, amount from sales union all select day_id + 1, -amount from sales) u
join days d on u.day_id = d.id where d.year = 2001 group by d.week order by d.week;
