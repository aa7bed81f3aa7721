a = LOAD 'data/rows.tsv' AS (id:int, name:chararray, x:double, t:(s:chararray, b:{(i:int)}), m:map[chararray]);
a = FOREACH a GENERATE id, name, x, m;
STORE a INTO 'out' USING AvroStorage();
exec
back = LOAD 'out' USING AvroStorage();
DESCRIBE back;
DUMP back;

-- Hive wrote this file.
hive = LOAD 'data/every_type.avro' USING AvroStorage();
shown = FOREACH hive GENERATE id, flag, big, wide, name, day, moment, place;
DUMP shown;
