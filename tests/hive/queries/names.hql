-- What names mean, and what headers show.
create table shelves (id int, floor_no int);
insert into shelves values (1, 7), (2, 7);
create table aisles (id int) partitioned by (hall int);
insert into aisles partition (hall=5) values (3);
set hive.cli.print.header=true;

select *, id + 1, floor_no * 2 from shelves;
select id, id from shelves;
select sum(id) over (), 1 + max(id) over (), min(id) over () from shelves;
with early as (select * from late), late as (select 1 as one) select * from early;
select id, count(*) from shelves a join shelves b on a.id = b.id group by a.id;
select * from shelves a join shelves b using (id) join shelves c using (floor_no) order by 2, 4;
set hive.autogen.columnalias.prefix.label=col_;
select id + 1 from shelves;
select hash(*), hash(aisles.*) from aisles;
