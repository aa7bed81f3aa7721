-- test: unrecorded Hive writes rows that do not read back
set hive.cli.errors.ignore=true;
create table notes (note string, id int) row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by ':';
insert into notes values ('kept', 1);
insert overwrite table notes values ('two\nlines', 2);
insert overwrite table notes values ('one, two', 3);
select * from notes;
set skep.text.allow.delimiters.in.values=true;
insert overwrite table notes values ('one, two', 3);
select * from notes;

create external table cut (id int) location '${system:user.dir}/data/cut';
select count(*) from cut;
