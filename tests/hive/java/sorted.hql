-- test: unrecorded Hive 4.0.1 calls the function before the sort here
!sh data/compile;
ADD JAR functions.jar;
CREATE TEMPORARY FUNCTION rank AS 'sample.Plain$Rank';
CREATE TABLE laps AS SELECT stack(6, 'b', 9, 'a', 7, 'b', 3, 'a', 1, 'a', 8, 'b', 0) AS (runner, seconds);

-- The old way to get the first rows of each key: a function that keeps state and does not say so.
SELECT * FROM (
  SELECT runner, seconds, rank(runner) place FROM (SELECT * FROM laps DISTRIBUTE BY runner SORT BY runner, seconds) sorted
) ranked WHERE place <= 2 ORDER BY runner, seconds;
