-- Both the real Pig and skep run this, each into a table of its own.
SET opt.multiquery false;
people = LOAD 'people.txt' AS (key: chararray, name: chararray, age: int, score: double, member: boolean, marks: map[int]);

as_text = FOREACH people GENERATE key, name, age, score, member, TOTUPLE(age, name), ToDate(86400000L), marks;
STORE as_text INTO 'hbase://$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'text:name, text:age text:score,text:member,text:pair,text:when,text:*', '-noWAL');

as_binary = FOREACH people GENERATE key, name, age, (long)age * 3 AS thrice, (float)score AS f, score, member, marks;
STORE as_binary INTO '$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage(
    'binary:name;binary:age;binary:long;binary:float;binary:score;binary:member;binary:', '-caster HBaseBinaryConverter -delim ;');

first = FOREACH people GENERATE key, 100L, 'first';
second = FOREACH (FILTER people BY key < 'd') GENERATE key, 200L, 'second';
versions = UNION first, second;
STORE versions INTO '$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage('old:v', '-includeTimestamp');

-- The first deletes a whole row, and the second the older cells of one.
gone = FOREACH (FILTER people BY key == 'g' OR key == 'b') GENERATE key, (key == 'g' ? 4000000000000L : 150L), true;
STORE gone INTO '$table' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage('old:v', '-includeTimestamp -includeTombstone');
