!sh data/compile;
ADD JAR functions.jar;
CREATE TEMPORARY FUNCTION place_of AS 'sample.Plain$Rank';
CREATE TEMPORARY FUNCTION misbehave AS 'sample.Plain$Misbehave';
CREATE TABLE laps AS SELECT stack(6, 'b', 9, 'a', 7, 'b', 3, 'a', 1, 'a', 8, 'b', 0) AS (runner, seconds);

-- Hive takes it to be pure, so it works out a constant call once, and lets filters overtake it.
SELECT place_of('x') FROM laps WHERE seconds > 7;
SELECT * FROM (SELECT seconds, misbehave('throw', seconds) safe FROM laps) t WHERE seconds < 2;

-- A temporary function hides even a window function's name.
CREATE TEMPORARY FUNCTION row_number AS 'sample.Plain$Rank';
SELECT row_number(runner) FROM laps;

CREATE TEMPORARY FUNCTION pick AS 'sample.Plain$Overloads';
SELECT pick(1Y), pick(CAST('a' AS VARCHAR(3))), pick(DATE '2024-02-29'), pick('k', array(seconds, NULL))
FROM laps WHERE seconds = 7;

-- Over a window, and with no aggregation on the map side, an aggregate is never asked to merge.
CREATE TEMPORARY FUNCTION initials AS 'sample.Generic$Initials';
SELECT n, growing, sliding, whole FROM (
  SELECT n, initials(letter) OVER (ORDER BY n) growing, initials(letter) OVER (ORDER BY n ROWS 70 PRECEDING) sliding,
    initials(letter) OVER (ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) whole
  FROM (SELECT pos n, chr(97 + pos % 26) letter FROM (SELECT posexplode(split(space(149), ' '))) numbered) lettered
) t WHERE n % 50 = 1;
SET hive.map.aggr=false;
SELECT runner, initials(runner) FROM laps GROUP BY runner;
