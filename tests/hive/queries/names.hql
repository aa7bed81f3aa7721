-- What names mean, and what headers show.
create table shelves (id int, floor_no int);
insert into shelves values (1, 7), (2, 7);
set hive.cli.print.header=true;

select *, id + 1, floor_no * 2 from shelves;
select id, id from shelves;
select sum(id) over (), 1 + max(id) over (), min(id) over () from shelves;
with early as (select * from late), late as (select 1 as one) select * from early;
select id, count(*) from shelves a join shelves b on a.id = b.id group by a.id;
select floor_no, max(id) as id, rank() over (order by id) as place from shelves group by floor_no;
select * from shelves a join shelves b using (id) join shelves c using (floor_no) order by 2, 4;
set hive.autogen.columnalias.prefix.label=col_;
select id + 1 from shelves;
