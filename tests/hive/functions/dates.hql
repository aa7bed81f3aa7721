-- test: timezone America/Los_Angeles
create table times (id int, s string, d date, t timestamp, n int) row format delimited fields terminated by ',';
load data local inpath 'data/times.csv' into table times;

select id, cast(s as date), cast(s as timestamp), cast(t as date), cast(d as timestamp), cast(t as timestamp with local time zone), to_date(s) from times;
select id, year(s), quarter(d), month(t), day(s), dayofweek(d), weekofyear(d), hour(s), minute(t), second(t) from times;
select id, date_add(s, n), date_sub(t, n), datediff(d, s), add_months(t, n), months_between(t, d), last_day(s), next_day(t, 'fri') from times;
select id, trunc(s, 'MM'), trunc(d, 'Q'), floor(t to week), floor_hour(t), tumbling_window(t, interval '7' minutes) from times where id <> 6;
select id, unix_timestamp(s), unix_timestamp(s, 'yyyy-MM-dd'), unix_timestamp(s, 'yyyy-MM-dd HH:mm:ss'), unix_timestamp(d), unix_timestamp(t) from times;
select id, from_unixtime(n * 100000), from_unixtime(n, 'yyyyMMdd hh a z'), date_format(t, 'EEE, d MMMM yy D w SSS'), date_format(s, 'yyyy/MM') from times;
select id, from_utc_timestamp(t, 'Asia/Kolkata'), to_utc_timestamp(t, 'PST'), to_epoch_milli(t) from times;
select id, t + interval '1' month, t - interval '1 2:3:4.5' day to second, floor_second(t) - d, d - interval '1-1' year to month, t + interval (n) hour from times;
select id, cast(t as string format 'YYYY-MM-DD HH12:MI:SS.FF3 AM DY'), cast(s as date format 'YYYY-MM-DD') from times where id = 1;

select cast('2021-02-30 10:00:00' as timestamp), cast('2021-01-03 24:00:00' as timestamp), cast('2021-01-03 24:00:00 UTC' as timestamp),
  unix_timestamp('2020-05-06 07:08 +0200', 'yyyy-MM-dd HH:mm Z'), unix_timestamp('2020-05-06 07:08 CET', 'yyyy-MM-dd HH:mm z');
select id, hash(t) from times;
select avg(t), sum(t) from times;

set hive.datetime.formatter=SIMPLE;
select date_format('1750-06-01 12:00:00', 'yyyy-MM-dd HH:mm:ss z');
select id, unix_timestamp(s, 'yyyy-MM-dd'), unix_timestamp(s, 'yyyy-MM-dd HH:mm:ss'), from_unixtime(n, 'u F yyyy') from times;
