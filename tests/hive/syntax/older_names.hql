-- test: unrecorded Hive 4 reserves these words, and earlier versions did not
create table visits (date string, time string, user string, timestamp int, interval int);
insert into visits values ('2024-01-31', '10:00', 'ann', 5, 6);
select date, time, user, timestamp + interval from visits where date = '2024-01-31';
