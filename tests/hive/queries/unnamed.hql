-- The names of results that have no alias.
create table shelves (id int, floor_no int);
insert into shelves values (9, 7), (10, 7);
create view numbered as select *, 'x' from shelves;
create table spelt as select cast(id as string), floor_no, cast(floor_no as double), 1 from shelves;
create table widened as select *, 1 from shelves;
set hive.cli.print.header=true;

select * from numbered;
select * from spelt;
select * from widened;
select cast(id as string) from shelves order by id;
select rank() over (order by id), max(id) over (partition by floor_no) from shelves order by 1;
