!sh data/compile;
ADD JARS functions.jar helper.jar;
ADD FILE data/codes.txt;
CREATE TABLE winds (n INT, name STRING, speed DOUBLE);
INSERT INTO winds VALUES (1, 'north', 2.5), (2, 'sou', NULL), (3, NULL, 0.25), (4, 'südwest', 1);

CREATE TEMPORARY FUNCTION twice AS 'sample.Plain$Twice';
CREATE TEMPORARY FUNCTION pieces AS 'sample.Plain$Pieces';
CREATE TEMPORARY FUNCTION counter AS 'sample.Plain$Counter';
CREATE TEMPORARY FUNCTION libraries AS 'sample.Plain$Libraries';
CREATE TEMPORARY FUNCTION shout AS 'sample.Plain$Shout';
SELECT twice(n), twice(name), twice(speed), pieces(name, 'x'), counter() FROM winds;
SELECT libraries('2024-02-29'), shout('hey');
DESCRIBE FUNCTION twice;

-- A temporary function hides a built-in.
CREATE TEMPORARY FUNCTION upper AS 'sample.Plain$Twice';
SELECT upper('a');
SELECT a.n, b.n FROM winds a JOIN winds b ON twice(a.n) = b.n ORDER BY 1;
SELECT twice(n % 2), count(*) FROM winds GROUP BY twice(n % 2) ORDER BY 1;

CREATE TEMPORARY FUNCTION echo AS 'sample.Generic$Echo';
CREATE TABLE kinds AS SELECT true a, 1Y b, 2S c, 3L d, CAST(1.5 AS FLOAT) e, CAST(-12.30 AS DECIMAL(6,2)) f, CAST('ab' AS CHAR(4)) g,
  CAST('cd' AS VARCHAR(3)) h, CAST('raw' AS BINARY) i, DATE '1500-03-01' j, TIMESTAMP '2024-02-29 01:02:03.000000004' k,
  array(map('x', named_struct('p', 1, 'q', array(0.5D, NULL)))) l, create_union(1, 1, 'u') m;
SELECT echo(a), echo(b), echo(c), echo(d), echo(e), echo(f), echo(g), echo(h), echo(i), echo(j), echo(k), echo(l), echo(m),
  echo(k - k + INTERVAL '1 02:03:04' DAY TO SECOND), echo(INTERVAL '1-2' YEAR TO MONTH), echo(array(1, 2)), echo(CAST(NULL AS DATE))
FROM kinds;

CREATE TEMPORARY FUNCTION inspect AS 'sample.Generic$Inspect';
SET wind.unit=knots;
SET hive.fetch.task.conversion=none;
SELECT inspect('wind.unit', l) FROM kinds;

CREATE TEMPORARY FUNCTION longest AS 'sample.Generic$Longest';
CREATE TEMPORARY FUNCTION mean AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDAFAverage';
SELECT n % 2, longest(name), mean(speed), mean(DISTINCT n % 2) FROM winds GROUP BY n % 2 ORDER BY 1;
SELECT longest(name), mean(n) FROM winds WHERE n > 9;
SELECT n, longest(name) OVER (ORDER BY n), mean(speed) OVER (ORDER BY n ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM winds ORDER BY n;

CREATE TEMPORARY FUNCTION letters AS 'sample.Generic$Letters';
SELECT letters(name) FROM winds WHERE n IN (2, 3);
SELECT n, letter, place FROM winds LATERAL VIEW letters(name) l WHERE place > 12;

SELECT reflect('java.lang.Math', 'max', n, 3), java_method('java.lang.Integer', 'toHexString', 255), reflect2(name, 'length') FROM winds;
