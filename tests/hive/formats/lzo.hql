-- test: unrecorded hadoop-lzo is not part of Hive. lzop 1.04 packed the numbers 1 to 3000, 1 to 500, and 7
create external table packed (id int, words string) row format delimited fields terminated by ','
stored as inputformat 'com.hadoop.mapred.DeprecatedLzoTextInputFormat'
outputformat 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat' location '${system:user.dir}/data/lzo';
select words, count(*), sum(id) from packed group by words order by words;
set hive.exec.compress.output=true;
set mapreduce.output.fileoutputformat.compress.codec=com.hadoop.compression.lzo.LzopCodec;
create table copy as select * from packed;
select distinct regexp_extract(input__file__name, '[^/]*$', 0) from copy;
select count(*), sum(id) from copy;
