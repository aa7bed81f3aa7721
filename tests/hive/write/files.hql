-- Directories, LOAD DATA, compression, EXPORT, IMPORT and dfs.
insert overwrite local directory 'out/plain' select 1, array(1, 2), map('a', named_struct('x', 1)), null;
dfs -cat out/plain/000000_0;
insert overwrite local directory 'out/csv' row format delimited fields terminated by ',' null defined as '-'
select * from (select 1 as n, 'a' as s union all select 2, null) t order by n;
dfs -cat out/csv/*;

create table loaded (n int, s string) row format delimited fields terminated by ',';
load data local inpath 'out/csv' into table loaded;
load data local inpath 'out/c*/000000_0' into table loaded;
select regexp_extract(input__file__name, '[^/]*$', 0) as f, n, s from loaded order by f, n;

create table by_letter (n int) partitioned by (s string) row format delimited fields terminated by ',';
load data local inpath 'out/csv' into table by_letter;
load data local inpath 'out/csv' overwrite into table by_letter partition (s='a');
select * from by_letter order by s, n;

dfs -cp out/csv/000000_0 out/moved.txt;
load data inpath '${system:user.dir}/out/moved.txt' overwrite into table loaded;
dfs -ls -C out;
select regexp_extract(input__file__name, '[^/]*$', 0), n, s from loaded order by n;

export table by_letter to '${system:user.dir}/out/export';
import table imported from '${system:user.dir}/out/export';
import external table linked partition (s='-') from '${system:user.dir}/out/export';
select * from imported order by s, n;
select * from linked;

set hive.exec.compress.output=true;
set mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.GzipCodec;
insert overwrite local directory 'out/csv' select s from loaded where n = 1;
dfs -ls -C out/csv;
dfs -text out/csv/*;
dfs -rm -r out/csv;
