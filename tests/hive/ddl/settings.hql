-- What settings add to a new table.
set hive.table.parameters.default=team=ops,note=a=b;
create table plain (a int) tblproperties ('team'='own');
show tblproperties plain('team');
show tblproperties plain('note');
set hive.default.fileformat.managed=sequencefile;
create table managed (a int);
create external table outside (a int);
set hive.external.table.purge.default=true;
create external table purged (a int);
show tblproperties purged('external.table.purge');
set hive.create.as.external.legacy=true;
create table legacy (a int);
show extended tables;
-- test: varies (?m)^(owner|last\w+Time):.*
show table extended like 'managed';
show table extended like 'outside';

-- A foreign key outlives the key that it refers to.
create table parent (id int, constraint pk primary key (id) disable);
create table child (id int, constraint fk foreign key (id) references parent (id) disable);
alter table parent drop constraint pk;
alter table child drop constraint fk;
