-- test: unrecorded Hive needs its metastore to read these folders. The first three rows are what data/write_table.hql printed.
set hive.cli.errors.ignore=true;
create table ledger (id int, note string) clustered by (id) into 2 buckets stored as orc
location '${system:user.dir}/data/ledger' tblproperties ('transactional'='true');
select * from ledger;
create external table plain (id int, note string) stored as orc location '${system:user.dir}/data/ledger/base_0000002';
select * from plain;

alter table ledger set tblproperties ('skep.writes.all.committed'='true');
select row__id, * from ledger order by id;
update ledger set note = 'changed' where id = 3;
delete from ledger where id = 1;
select * from ledger order by id;
alter table ledger compact 'major';
select *, regexp_extract(input__file__name, 'ledger/([^/]*)', 1) from ledger order by id;
