CREATE TABLE hives (id INT, site STRING, frames INT, yield DECIMAL(5,1));
INSERT INTO hives VALUES (1, 'heath', 10, 21.5), (2, 'heath', 8, NULL), (3, 'orchard', 10, 30.0), (4, NULL, 6, 12.5),
  (5, 'orchard', NULL, 30.0), (6, 'moor', 11, 4.0);
CREATE TABLE visits (hive INT, site STRING, mites INT);
INSERT INTO visits VALUES (1, 'heath', 3), (1, 'heath', 8), (3, 'orchard', NULL), (3, 'moor', 10), (9, NULL, 6), (NULL, 'heath', 8);

-- A NULL on either side makes IN unknown, unless a row matches or there is no row.
SELECT id, id IN (SELECT hive FROM visits), id NOT IN (SELECT hive FROM visits WHERE hive > 0) FROM hives ORDER BY id;
SELECT id FROM hives WHERE frames NOT IN (SELECT mites FROM visits WHERE mites > 100) ORDER BY id;
SELECT id FROM hives h WHERE frames NOT IN (SELECT mites FROM visits v WHERE v.site = h.site) ORDER BY id;
SELECT id FROM hives WHERE frames > ALL (SELECT mites FROM visits WHERE mites < 9) ORDER BY id;
SELECT id FROM hives WHERE frames <= ANY (SELECT mites FROM visits) ORDER BY id;

SELECT id FROM hives h WHERE EXISTS (SELECT * FROM visits v WHERE v.hive = h.id AND v.site <> h.site) OR id = 6 ORDER BY id;
SELECT id FROM hives h WHERE NOT EXISTS (SELECT 1 FROM visits v WHERE v.hive = h.id) ORDER BY id;

-- A count of no rows is 0, and a maximum NULL.
SELECT id, (SELECT count(*) FROM visits v WHERE v.hive = h.id), (SELECT max(mites) FROM visits v WHERE v.hive = h.id)
FROM hives h ORDER BY id;
SELECT id FROM hives h WHERE 2 > (SELECT count(*) FROM visits v WHERE v.hive < h.id) ORDER BY id;
SELECT id FROM hives WHERE yield > (SELECT avg(yield) FROM hives) ORDER BY id;
SELECT id, (SELECT mites FROM visits WHERE hive = 77) FROM hives WHERE id = 1;
SELECT id FROM hives h WHERE frames IN (SELECT max(mites) FROM visits v WHERE v.hive = h.id GROUP BY v.site) ORDER BY id;
SELECT site, count(*) FROM hives GROUP BY site HAVING count(*) < (SELECT count(*) FROM visits v WHERE v.site = 'orchard') + 1 ORDER BY site;
