-- Appending, overwriting, column lists, conversions, defaults and several targets.
create table pets (id int, name string, weight decimal(4,1), tag char(3));
insert into pets values (1, 'cat', 4.25, 'abcdef'), (2, null, '30', 'x');
insert into table pets (name, id) values ('eel', '3');
insert into pets select '4x', 5, 12345, 1.5;
select * from pets order by id, name;

insert overwrite table pets select id + 10, upper(name), weight, tag from pets where id < 3;
select * from pets order by id;
insert overwrite table pets select * from pets where id < 0;
select count(*) from pets;

create table jobs (id int not null, state string default 'new', tries int default 3, check (tries < 5));
insert into jobs (id) values (1);
insert into jobs values (2, default, null), (3, null, default);
select * from jobs order by id;

create table low (id int);
create table high (id int, state string);
from jobs
insert into low select id where id < 3
insert overwrite table high select max(id), state group by state;
select * from low order by id;
select * from high order by id;

create table copied as select id * 2 as twice, array(state) as states from jobs;
select * from copied order by twice;
create table nothing as select * from jobs where id < 0;
select count(*) from nothing;
