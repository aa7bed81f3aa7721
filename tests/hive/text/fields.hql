-- How the text of a field becomes a value of each type.
create external table numbers1 (x tinyint) location '${system:user.dir}/data/numbers';
select * from numbers1;
create external table numbers2 (x int) location '${system:user.dir}/data/numbers';
select * from numbers2;
create external table numbers3 (x bigint) location '${system:user.dir}/data/numbers';
select * from numbers3;
create external table numbers4 (x float) location '${system:user.dir}/data/numbers';
select * from numbers4;
create external table numbers5 (x double) location '${system:user.dir}/data/numbers';
select * from numbers5;
create external table numbers6 (x decimal(7,2)) location '${system:user.dir}/data/numbers';
select * from numbers6;
create external table numbers7 (x boolean) location '${system:user.dir}/data/numbers';
select * from numbers7;

create external table dates (x date) location '${system:user.dir}/data/times';
select * from dates;
create external table times (x timestamp) location '${system:user.dir}/data/times';
select * from times;
alter table times set serdeproperties ('timestamp.formats'='dd/MM/yyyy HH:mm,yyyy\\, MMM d,millis');
select * from times;

create external table strings (a char(4), b varchar(4), c binary) row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by ':' location '${system:user.dir}/data/strings';
select a, length(a), hex(b), hex(c) from strings;
alter table strings set serdeproperties ('serialization.null.format'='');
select a, b is null, hex(c) from strings;

create external table nested (a array<int>, m map<string,int>, s struct<n:int,t:string>, u uniontype<int,array<string>>)
row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by ':' location '${system:user.dir}/data/nested';
select * from nested;
create external table deeper (a array<array<int>>, rest string) row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by ':' location '${system:user.dir}/data/nested'
tblproperties ('serialization.last.column.takes.rest'='true');
select * from deeper;

create external table escaped (a string, b string, c array<string>)
row format delimited fields terminated by ',' escaped by '\\' collection items terminated by '|' location '${system:user.dir}/data/escaped';
select * from escaped;
