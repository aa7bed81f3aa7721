-- A flattened tuple that is shorter or longer than its AS clause moves the fields after it.
-- test: unordered
o = LOAD 'data/orders.tsv' AS (id:int, name:chararray, land:chararray, price:double, count:int);
l = LOAD 'data/lands.tsv' AS (land:chararray, name:chararray);
o = FOREACH o GENERATE id, name, land, STRSPLIT(name, '[dv]|(?=l)|(?<=l)') AS parts;
a = FOREACH o GENERATE FLATTEN(parts) AS (first, second), land, name;
r = FILTER a BY first != 'x';
DUMP r;
r = FOREACH a GENERATE name, land, second, first;
DUMP r;
-- A field that nothing reads is not in the row.
r = FOREACH a GENERATE second, name;
DUMP r;
r = FOREACH o GENERATE FLATTEN(parts) AS (first:chararray, second:chararray), id;
DUMP r;
r = FOREACH o GENERATE FLATTEN(STRSPLITTOBAG(name, 'd')) AS (first, second), id;
DUMP r;
r = FOREACH o GENERATE FLATTEN(parts) AS (first, second), FLATTEN(STRSPLIT(land, 'l')), id;
DUMP r;
-- The rows stay as they are through other steps.
a = FOREACH o GENERATE land, FLATTEN(parts) AS (first, second);
r = JOIN a BY land, l BY land;
DUMP r;
r = FOREACH r GENERATE a::land, first, second, l::land, name;
DUMP r;
r = FOREACH (GROUP a BY land) GENERATE FLATTEN(a), group;
DUMP r;
r = DISTINCT a;
DUMP r;
r = RANK a;
DUMP r;
b = FOREACH o GENERATE land, parts.$0, parts.$1;
r = UNION a, b;
DUMP r;
s = STREAM l THROUGH `cut -f1` AS (code, missing);
r = JOIN s BY code, l BY land;
DUMP r;
-- A bytearray may hold a tuple of any length.
r = FOREACH (FOREACH o GENERATE id, TOMAP('t', parts, 'n', id)#'t' AS held) GENERATE FLATTEN(held), id;
DESCRIBE r;
DUMP r;
