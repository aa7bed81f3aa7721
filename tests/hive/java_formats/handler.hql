-- A storage handler from a user's jar, whose rows are not in the table's folder.
!sh data/compile;
add jar formats.jar;
set hive.stats.autogather=false;
create table shelf (id int, tags array<string>) stored by 'sample.ShelfHandler'
with serdeproperties ('field.delim'='|', 'collection.delim'=',') tblproperties ('shelf.path'='${system:user.dir}/shelf.txt');
show tblproperties shelf('shelf.columns');
insert into shelf select 9, array('gone');
insert overwrite table shelf select stack(3, 1, array('a', 'b'), 2, array('c'), cast(null as int), array('d'));
!cat shelf.txt;
select * from shelf;
select tags[0] from shelf where id > 1;
select count(*) from shelf;
drop table shelf;
!cat shelf.txt;

-- A handler that reads the files of the folder.
create table sequences stored as sequencefile as select 7 as n;
create external table handled (n int) stored by 'org.apache.hadoop.hive.ql.metadata.DefaultStorageHandler'
location '${hiveconf:hive.metastore.warehouse.dir}/sequences';
select * from handled;
