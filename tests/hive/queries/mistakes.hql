-- test: unrecorded the messages are skep's own, and nothing is printed
set hive.cli.errors.ignore=true;
create table loans (id int, reader string, days array<int>) partitioned by (branch string);
alter table loans add partition (branch='north');

select raeder from loans;
select loans.raeder from loans;
select id from laons;
select lenght(reader) from loans;
select id from loans a join loans b on a.id = b.id;
select reader, count(*) from loans group by id;
select id from loans where count(*) > 1;
select id from loans where rank() over (order by id) = 1;
select id, explode(days) from loans;
select explode(days) from loans group by id;
select id from loans union all select id, reader from loans;
select id from loans union all select reader from loans;
select id from loans where id in (select id, reader from loans);
select id from loans order by 2;
select if(id, 1, 2) from loans;
select id like any ('1%') from loans;
select sum(id) over (order by id rows between 1 following and 1 preceding) from loans;
set hive.mapred.mode=strict;
select id from loans;
select a.id from loans a, loans b where a.branch = 'north' and b.branch = 'north';
select id from loans where branch = 'north' order by id;
select a.id from loans a, loans b where a.branch = 'north' and b.branch = a.branch and a.id = b.id;
