-- With this setting the three functions go by the share of the keys that are less than the row's.
set hive.optimize.bi.enabled=true;
create table scores (id int, team string, points int) row format delimited fields terminated by ',';
load data local inpath 'data/points.txt' into table scores;
select id, cume_dist() over (order by points), rank() over (order by points nulls first),
  ntile(2) over (partition by team order by points)
from scores order by id;
