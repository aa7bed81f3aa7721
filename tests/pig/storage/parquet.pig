-- Recorded with parquet-pig 1.13.1 on the class path. Hive wrote every_type.parquet.
a = LOAD 'data/rows.tsv' AS (id:int, name:chararray, x:double, t:(s:chararray, b:{(i:int)}), m:map[chararray]);
a = FOREACH a GENERATE *, (id > 1 ? true : false) AS late, {(1, 'one'), (2, 'two')} AS pairs:{p:(n:int, word:chararray)},
    (bytearray)null AS nothing, id * 10000000000L;
SET parquet.compression gzip;
STORE a INTO 'out' USING ParquetStorer();
fewer = FOREACH a GENERATE id + 10 AS id, (float)x AS extra;
STORE fewer INTO 'fewer' USING org.apache.parquet.pig.ParquetStorer();
exec
back = LOAD 'out' USING ParquetLoader();
DESCRIBE back;
DUMP back;
some = LOAD '{out,fewer}' USING ParquetLoader('x:int, id:chararray, late:chararray, pairs:{(word:chararray)}, extra:double, Name:chararray');
some = ORDER some BY id;
DUMP some;
placed = LOAD 'out' USING org.apache.parquet.pig.ParquetLoader('first:long, second:chararray', 'true');
DUMP placed;

hive = LOAD 'data/every_type.parquet' USING ParquetLoader();
DESCRIBE hive;
shown = FOREACH hive GENERATE id, flag, tiny, big, single, price, huge, name, code, day, SIZE(moment), numbers, grid, SIZE(scores), place;
DUMP shown;
