CREATE TABLE hives (id INT, site STRING, frames INT, yield DECIMAL(5,1));
INSERT INTO hives VALUES (1, 'heath', 10, 21.5), (2, 'heath', 8, NULL), (3, 'orchard', 10, 30.0), (4, NULL, 6, 12.5),
  (5, 'orchard', NULL, 30.0), (6, 'moor', 11, 4.0);
CREATE TABLE visits (hive INT, site STRING, mites INT);
INSERT INTO visits VALUES (1, 'heath', 3), (1, 'heath', 8), (3, 'orchard', NULL), (3, 'moor', 10), (9, NULL, 6), (NULL, 'heath', 8);

SELECT site FROM hives UNION SELECT site FROM visits ORDER BY site;
SELECT id AS n FROM hives WHERE id < 3 UNION ALL SELECT yield FROM hives WHERE id = 1 UNION ALL SELECT NULL ORDER BY n;
SELECT site FROM hives INTERSECT SELECT site FROM visits WHERE hive > 1 ORDER BY site;
SELECT site FROM hives INTERSECT ALL SELECT site FROM visits ORDER BY site;
SELECT site FROM hives EXCEPT SELECT site FROM visits WHERE mites = 8 ORDER BY site;
SELECT site FROM visits EXCEPT ALL SELECT site FROM hives ORDER BY site;

WITH full_hives (n, place) AS (SELECT id, site FROM hives WHERE frames >= 10), unused AS (SELECT 1)
SELECT a.n, b.n FROM full_hives a JOIN full_hives b ON a.n < b.n ORDER BY 1, 2;
SELECT id FROM hives ORDER BY yield DESC, id LIMIT 1, 3;
SELECT id FROM hives LIMIT 2;
SELECT frames, id FROM hives DISTRIBUTE BY frames SORT BY frames DESC, id;

SELECT id, place, letter FROM hives LATERAL VIEW OUTER posexplode(split(site, 'r')) parts AS place, letter WHERE id IN (3, 4);
SELECT * FROM (VALUES (1 n, 'a' s), (2.5, NULL)) t;
CREATE TEMPORARY MACRO per_frame(total DOUBLE, frames INT) total / frames;
SELECT per_frame(yield, frames) FROM hives WHERE id IN (1, 2);
