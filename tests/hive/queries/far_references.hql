-- test: unrecorded Hive refuses these, so the rows are those that standard SQL gives
CREATE TABLE t (a INT, b INT);
INSERT INTO t VALUES (1, 2), (2, 3), (3, 1), (4, NULL);

SELECT a FROM t x WHERE EXISTS (SELECT 1 FROM t y WHERE y.a = x.b AND EXISTS (
  SELECT count(*) FROM t z WHERE z.a = y.b AND z.b = x.a GROUP BY z.a)) ORDER BY a;
SELECT a, (SELECT max(y.a) FROM t y WHERE y.b IN (SELECT z.a FROM t z JOIN t w ON z.a = w.b AND w.a < x.a)) FROM t x ORDER BY a;
SELECT a, (SELECT sum(n) FROM (SELECT count(*) + 1 n FROM t y WHERE y.b < x.a GROUP BY ROLLUP (y.b)) totals) FROM t x ORDER BY a;
SELECT x.a, y.a FROM t x LEFT JOIN t y ON EXISTS (SELECT 1 FROM t z WHERE z.a = x.b AND z.b = y.a) ORDER BY 1;
SELECT x.a, y.a FROM t x RIGHT JOIN t y ON x.a + y.a = (SELECT max(z.a) FROM t z WHERE z.a > x.a AND z.a > y.a) ORDER BY 2;
SELECT a % 2 AS parity, count(*) FROM t GROUP BY parity ORDER BY parity;
SELECT a FROM t x WHERE EXISTS (SELECT 1 FROM t y WHERE y.a = x.a AND y.a NOT IN (
  SELECT max(z.b) FROM t z WHERE z.a > x.a AND z.a > y.b GROUP BY z.a)) ORDER BY a;

-- Hive prints the row, and drops the insert without a word.
CREATE TABLE u (a INT);
FROM t INSERT INTO u SELECT a SELECT b WHERE a = 1;
SELECT sum(a) FROM u;
