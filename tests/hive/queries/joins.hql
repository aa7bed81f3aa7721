CREATE TABLE hives (id INT, site STRING, frames INT, yield DECIMAL(5,1));
INSERT INTO hives VALUES (1, 'heath', 10, 21.5), (2, 'heath', 8, NULL), (3, 'orchard', 10, 30.0), (4, NULL, 6, 12.5),
  (5, 'orchard', NULL, 30.0), (6, 'moor', 11, 4.0);
CREATE TABLE visits (hive INT, site STRING, mites INT);
INSERT INTO visits VALUES (1, 'heath', 3), (1, 'heath', 8), (3, 'orchard', NULL), (3, 'moor', 10), (9, NULL, 6), (NULL, 'heath', 8);

SELECT h.id, v.mites FROM hives h JOIN visits v ON h.id = v.hive ORDER BY 1, 2;
SELECT h.id, v.mites FROM hives h LEFT JOIN visits v ON h.id = v.hive AND v.mites > 3 AND h.frames = 10 ORDER BY 1, 2;
SELECT h.id, v.hive FROM hives h RIGHT JOIN visits v ON h.id = v.hive WHERE h.id IS NULL ORDER BY 2;
SELECT h.id, v.hive FROM hives h FULL JOIN visits v ON h.id = v.hive AND h.site = v.site ORDER BY 1, 2;
SELECT h.id, v.hive FROM hives h JOIN visits v ON h.site <=> v.site WHERE h.id > 3 ORDER BY 1, 2;
SELECT h.id, v.mites FROM hives h, visits v WHERE h.frames < v.mites ORDER BY 1, 2;
SELECT * FROM hives h LEFT SEMI JOIN visits v ON h.id = v.hive ORDER BY id;
SELECT * FROM (SELECT id, site FROM hives WHERE id < 3) h RIGHT JOIN (SELECT mites, site FROM visits WHERE hive = 3) v USING (site)
ORDER BY mites;

-- Text meets a number as a double.
SELECT /*+ MAPJOIN(n) */ h.id FROM hives h JOIN (SELECT explode(array('1', '2.0', '03', 'four')) AS n) n ON h.id = n.n ORDER BY id;
