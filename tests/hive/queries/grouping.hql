CREATE TABLE hives (id INT, site STRING, frames INT, yield DECIMAL(5,1));
INSERT INTO hives VALUES (1, 'heath', 10, 21.5), (2, 'heath', 8, NULL), (3, 'orchard', 10, 30.0), (4, NULL, 6, 12.5),
  (5, 'orchard', NULL, 30.0), (6, 'moor', 11, 4.0);
CREATE TABLE visits (hive INT, site STRING, mites INT);
INSERT INTO visits VALUES (1, 'heath', 3), (1, 'heath', 8), (3, 'orchard', NULL), (3, 'moor', 10), (9, NULL, 6), (NULL, 'heath', 8);

SELECT site, count(*), count(frames), count(DISTINCT yield), sum(DISTINCT frames), avg(yield) FROM hives GROUP BY site ORDER BY site;
SELECT (frames + 1) * 2 AS f, max(id) AS last FROM hives GROUP BY frames + 1 HAVING last > 2 ORDER BY last DESC;
SELECT count(*), sum(frames), max(site) FROM hives WHERE id > 100;
SELECT DISTINCT frames % 2, upper(site) FROM hives ORDER BY 2 DESC NULLS LAST, 1;

SELECT site, frames, GROUPING__ID AS g, grouping(frames), sum(id) FROM hives GROUP BY site, frames WITH ROLLUP ORDER BY g, site, frames;
SELECT site, yield, grouping(yield, site) AS g, count(*) FROM hives GROUP BY CUBE (site, yield) HAVING count(*) > 1 ORDER BY g, site, yield;
SELECT site, sum(frames), GROUPING__ID AS g FROM hives GROUP BY site, frames GROUPING SETS (site, ()) ORDER BY g, site;
SELECT site, count(*) FROM hives WHERE frames > 100 GROUP BY ROLLUP (site);
