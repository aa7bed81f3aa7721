-- With this setting the three functions go by the share of the keys that are less than the row's.
set hive.optimize.bi.enabled=true;
with scores as (select stack(7, 1, 'a', 5, 2, 'a', 5, 3, 'a', 7, 4, 'a', cast(null as int), 5, 'b', 1, 6, 'b', 9, 7, 'b', 8) as (id, team, points))
select id, cume_dist() over (order by points), rank() over (order by points nulls first),
  ntile(2) over (partition by team order by points), rank() over (order by team)
from scores order by id;
