n = LOAD 'data/nested.tsv' AS (id:int, t:(s:chararray, i:int), b:{r:(k:chararray, v:int)}, m:map[int]);
r = FOREACH n GENERATE id, FLATTEN(t), FLATTEN(b);
DESCRIBE r;
DUMP r;
r = FOREACH n GENERATE FLATTEN(m), FLATTEN(b.k) AS letter, FLATTEN(TOBAG(id, -id));
DESCRIBE r;
DUMP r;
r = FOREACH n {
    some = FILTER b BY v > 1;
    once = DISTINCT b;
    sorted = ORDER b BY v DESC, k;
    spread = FOREACH b GENERATE v, FLATTEN(TOBAG(k, 'and'));
    GENERATE id, some, once, sorted, spread, COUNT(some), COUNT(b), AVG(b.v), MAX(b.k);
};
DUMP r;
r = FOREACH n GENERATE id, FLATTEN(STRSPLIT('1,2', ',')) AS (first:int, second:chararray);
r = FOREACH r GENERATE first + id, second;
DUMP r;
