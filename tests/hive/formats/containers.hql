-- test: unordered
-- test: unrecorded Hive prints these rows but for the four of rc_text: it reads nothing from an RCFile that it wrote with bzip2
-- Files that Hive 4.0.1 wrote, plain and with several codecs.
set hivevar:columns=a tinyint, b smallint, c int, d bigint, e float, f double, g decimal(20,4), h string, i char(3), j binary, k date, l timestamp, m boolean, n array<int>, o map<string,string>, p struct<x:int,y:string>;
create external table sequence (${columns}) stored as sequencefile location '${system:user.dir}/data/sequence';
create external table sequence_binary (${columns}) row format serde 'org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe'
stored as sequencefile location '${system:user.dir}/data/sequence_binary';
create external table rc_text (${columns}) row format serde 'org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe'
stored as rcfile location '${system:user.dir}/data/rc_text';
create external table rc_binary (${columns}) stored as rcfile location '${system:user.dir}/data/rc_binary';
create external table text (${columns}) location '${system:user.dir}/data/text';
select * from sequence;
select * from sequence_binary;
select * from rc_text;
select * from text;
alter table rc_binary add columns (later string);
select * from rc_binary;
