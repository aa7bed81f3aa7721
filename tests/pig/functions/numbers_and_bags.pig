n = LOAD 'data/numbers.tsv' AS (id:int, d:double, i:int);
r = FOREACH n GENERATE ROUND(d), ROUND((float)d), ROUND_TO(d, 0), ROUND_TO(d, 2, 4), ROUND_TO((float)d, -1), ABS(d), CEIL(d), FLOOR(i), SQRT(i), CBRT(id * id * id), LOG10(id);
DUMP r;
p = FOREACH n GENERATE id, (bigdecimal)d AS big, (biginteger)i AS whole;
r = FOREACH (GROUP p ALL) GENERATE SUM(p.big), AVG(p.big), MIN(p.big), SUM(p.whole), AVG(p.whole), MAX(p.whole);
DESCRIBE r;
DUMP r;
r = FOREACH n GENERATE TOMAP('b', id, 'a', id * 2, 'zz', 0) AS m, TOBAG(id, i), TOBAG((id, 'x'), (i, 'y')), ARITY(*);
DESCRIBE r;
r = FOREACH r GENERATE *, KEYSET(m), VALUELIST(m), INVERSEMAP(m), SIZE(m);
DUMP r;
DEFINE Over org.apache.pig.piggybank.evaluation.Over();
DEFINE Stitch org.apache.pig.piggybank.evaluation.Stitch();
r = FOREACH (GROUP n ALL) {
    o = ORDER n BY id;
    late = FILTER n BY id > 1;
    GENERATE BagToString(o.(id, i), '-'), BagToTuple(o.d), TOP(1, 1, n), SUBTRACT(n.id, late.id), DIFF(n.id, late.id),
        Stitch(o.id, Over(o.id, 'sum(int)'), Over(o.d, 'max(double)', 1, 0), Over(o.i, 'lag', 1, 0, 1, 0), Over(o.id, 'lead', 0, 1),
            Over(o, 'ntile', -1, -1, 3), Over(o.d, 'count', -1, -1), Over(o.id, 'first_value'), Over(o, 'percent_rank', -1, -1, 0));
};
DUMP r;
DEFINE jenkins BuildBloom('jenkins', 'fixed', '16', '2');
DEFINE murmur BuildBloom('murmur', '3', '0.3');
keys = FOREACH n GENERATE id, CONCAT('a rather long key é ', (chararray)id) AS text;
early = FILTER keys BY id < 3;
filters = FOREACH (GROUP early ALL) GENERATE jenkins(early.text) AS j, murmur(early.text) AS m;
probes = FOREACH n GENERATE FLATTEN(TOBAG(id, id + 4, id + 8, id + 12, id + 16, id + 20)) AS id;
probes = FOREACH probes GENERATE id, CONCAT('a rather long key é ', (chararray)id) AS text;
r = FOREACH probes GENERATE id, Bloom(filters.j, text), Bloom(filters.m, text);
DUMP r;
