-- With this setting cume_dist goes by the share of the keys that are less than the row's.
set hive.optimize.bi.enabled=true;
create table scores (id int, team string, points int) row format delimited fields terminated by ',';
load data local inpath 'data/points.txt' into table scores;
select id, cume_dist() over (order by points) from scores order by id;
