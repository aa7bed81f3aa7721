a = LOAD 'data/rows.tsv' AS (id:int, name:chararray, x:bigdecimal, t:(s:chararray, b:{(i:int)}), m:map[chararray]);
a = FOREACH a GENERATE *, ToDate(id * 86400500L) AS time, (id > 1 ? true : false) AS late;
STORE a INTO 'orc' USING OrcStorage('-c SNAPPY -r 1000');
exec
back = LOAD 'orc' USING OrcStorage();
r = FOREACH back GENERATE id, name, (double)x, t, m, time, late;
DUMP r;
