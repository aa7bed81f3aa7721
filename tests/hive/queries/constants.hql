-- How constants meet columns of another type, in IN, CASE and subqueries.
create table parcels (id int, grams int, label string, price decimal(8,2), code char(4), tag varchar(3));
insert into parcels values (1, 10, 'a', 1.10, 'ab', 'abc'), (2, 20, '20.0', 2.20, 'x', 'x'), (3, null, null, null, null, null);

select grams in ('ABC'), grams not in ('ABC', 10), grams in (10.5), grams in (10.5, 20), grams in (3000000000),
  price in ('a'), code in ('abcdefg'), tag in ('abcd', 'x'), grams + 0 in ('ABC') from parcels;
select case id when 1.5 then 'x' else 'y' end, case label when 20 then 1 else 0 end, id = true, label = true from parcels;
select id from parcels where id not in (select label from parcels where label is not null) order by id;
select nullif(array(1), array(1)), nullif(array(1), array(2));
select count(distinct grams), count(distinct grams, label) from parcels;
select grouping(grams), count(distinct grams), count(grams) from parcels group by grams with rollup;
select id, sum(id) over (order by grams range between 20 preceding and 10 preceding),
  sum(id) over (order by grams range between 10 following and 20 following),
  sum(id) over (order by grams range between 9 following and unbounded following) from parcels order by id;
set hive.compat=latest;
select id / 2, 1Y / 3Y from parcels;
