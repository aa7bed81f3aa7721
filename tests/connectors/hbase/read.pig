-- The real Pig reads what skep wrote, and skep what the real Pig wrote. Both must print the same.

text = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'text:name text:age text:score text:member text:pair text:when text:x* text:absent', '-loadKey') AS (key: chararray, name: chararray, age: int, score: double, member: boolean, pair: (a: int, b: chararray), moment: datetime, marks: map[int], absent);
DUMP text;

binary = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'binary:name binary:age binary:long binary:float binary:score binary:member binary:x* binary:age binary:long', '-loadKey true -caster HBaseBinaryConverter') AS (key: chararray, name: chararray, age: int, thrice: long, f: float, score: double, member: boolean, marks: map[], padded: long, cut: int);
DUMP binary;

-- A later cast uses the caster of the field's own loader.
raw = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'binary:age binary:y*', '-loadKey -caster HBaseBinaryConverter') AS (key, age, marks: map[]);
file = LOAD 'people.txt' AS (key, name, age);
joined = JOIN raw BY (chararray)key, file BY (chararray)key;
late = FOREACH joined GENERATE (chararray)file::key AS key, raw::age + 1, file::age + 1, (int)marks#'y';
DUMP late;

grouped = GROUP (FILTER raw BY age > 0) BY (int)age % 2;
nested = FOREACH grouped {
    large = FILTER $1 BY age > 10;
    GENERATE group, COUNT(large);
};
DUMP nested;

r0 = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'old:v', '-loadKey -gt b -lte e');
o0 = FOREACH r0 GENERATE 0, (chararray)$0, $1;
r1 = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'old:v', '-loadKey -gte \\x62 -lt e');
o1 = FOREACH r1 GENERATE 1, (chararray)$0, $1;
r2 = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'old:v', '-loadKey -regex [af]');
o2 = FOREACH r2 GENERATE 2, (chararray)$0, $1;
r3 = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'old:v', '-loadKey -limit 1');
o3 = FOREACH r3 GENERATE 3, (chararray)$0, $1;
r4 = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'old:v', '-loadKey -timestamp 100');
o4 = FOREACH r4 GENERATE 4, (chararray)$0, $1;
r5 = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'old:v', '-loadKey -minTimestamp 101');
o5 = FOREACH r5 GENERATE 5, (chararray)$0, $1;
r6 = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'old:v', '-loadKey -maxTimestamp 200 -caching 1 -cacheBlocks true');
o6 = FOREACH r6 GENERATE 6, (chararray)$0, $1;
r7 = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'text:x*', '-loadKey -ignoreWhitespace false');
o7 = FOREACH r7 GENERATE 7, (chararray)$0, $1;
r8 = LOAD 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'text:', '-loadKey -maxResultsPerColumnFamily 2');
o8 = FOREACH r8 GENERATE 8, (chararray)$0, $1;
all_options = UNION o0, o1, o2, o3, o4, o5, o6, o7, o8;
DUMP all_options;
