a = LOAD 'data/rows.tsv' AS (id:int, name:chararray, x:double, t:(s:chararray, b:{(i:int)}), m:map[chararray]);
STORE a INTO 'plain' USING PigStorage('|', '-schema');
STORE a INTO 'json' USING JsonStorage();
STORE a INTO 'csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'WRITE_OUTPUT_HEADER');
STORE a INTO 'binary' USING BinStorage();
STORE a INTO 'packed.gz';
STORE a INTO 'parted' USING org.apache.pig.piggybank.storage.MultiStorage('parted', '1', 'none', ';');
short = FOREACH a GENERATE id, name, x;
STORE short INTO 'fixed' USING org.apache.pig.piggybank.storage.FixedWidthStorer('1-2, 4-7, 9-11', 'WRITE_HEADER');
none = FILTER a BY id > 5;
STORE none INTO 'none';
sh cat plain/part* plain/.pig_header plain/.pig_schema json/part* csv/part* fixed/part* parted/ann/*
sh ls plain none packed.gz parted parted/null
back = LOAD 'plain' USING PigStorage('|');
DESCRIBE back;
DUMP back;
back = LOAD 'json' USING JsonLoader();
DUMP back;
back = LOAD 'binary' USING BinStorage() AS (id:long, name, x:float, t, m);
DUMP back;
back = LOAD 'packed.gz';
DUMP back;
sorted = ORDER short BY id DESC;
STORE sorted INTO 'plain' USING PigStorage(',', '-overwrite true');
sh ls plain
sh cat plain/part*
