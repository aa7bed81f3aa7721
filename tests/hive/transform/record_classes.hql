-- Record readers, record writers and SerDes that skep runs as Java.
select transform(n, word) using 'cat' as (everything string)
row format serde 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
with serdeproperties ('serialization.last.column.takes.rest'='true')
recordreader 'org.apache.hadoop.hive.ql.exec.BinaryRecordReader'
from (select stack(2, 1, 'one', 2, 'two') as (n, word)) words;

set hive.transform.escape.input=true;
select n, hex(word) from (
  select transform(n, word) using 'cat' as (n int, word string)
  from (select stack(2, 1, 'a\tb', 2, 'c\nd\\') as (n, word)) words
) piped;
