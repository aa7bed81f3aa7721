create temporary table n (k int, s string, d decimal(10,3), f float, t timestamp, dt date, o boolean)
  row format delimited fields terminated by '|';
load data local inpath 'data/values.txt' into table n;
create temporary table times (w string);
load data local inpath 'data/times.txt' into table times;

select * from n;
select 0.1 + 0.2, 1.0 / 3, round(2.5), floor(1.5), cast('false' as boolean), cast(' 1' as int), cast(' 1' as decimal);
select d * 1.5, d * cast(2.5 as decimal(12,4)), cast(d as string), f + d, if(o, f, d), concat(o) from n;
select greatest(1, null), least(null, 3, 2);
select cast(d as decimal(38,10)) * cast(d as decimal(38,10)), cast(d as decimal(38,10)) / 7 from n;
select k in ('1.0', 'x'), s in (1, 2), k = 'x', k = '1.0', case k when 1.5 then 'a' when 2 then 'b' else 'c' end from n;
select dt = '2020-1-2', dt < '2020-01-02 10:00:00', t = '2020-01-02 03:04:05.0' from n;
select cast(t as bigint), cast(t as double), cast(k as timestamp), unix_timestamp(t), from_unixtime(k), datediff(t, '2020-01-01') from n;
select timestamp '2021-03-13 12:00:00' + interval '1' day, timestamp '2021-03-15 00:00:00' - timestamp '2021-03-14 00:00:00';
select w, cast(w as date), cast(w as timestamp), to_date(w), year(w), day(w), hour(w), date_add(w, 1), last_day(w) from times;
select w, add_months(w, 1), datediff(w, '2021-01-01'), unix_timestamp(w), unix_timestamp(w, 'yyyy-MM-dd'), date_format(w, 'u HH') from times;
select cast('0000-00-00' as date), to_date('0000-00-00');

select k, rank() over (order by k desc) from n order by k;
select k, o, grouping__id, count(*) from n where k < 2 group by k, o with cube order by k, o;
select count(*) from n where k > 9 group by k with rollup;
select var_samp(k), stddev_samp(k), covar_samp(k, f) from n where k < 2;
select k from n tablesample (bucket 1 out of 2 on k);

create temporary table doubled as select d * 2, 1.5 from n where k < 3;
select * from doubled;
create table parted (a int) partitioned by (p string);
describe parted;
