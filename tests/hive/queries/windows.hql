CREATE TABLE hives (id INT, site STRING, frames INT, yield DECIMAL(5,1));
INSERT INTO hives VALUES (1, 'heath', 10, 21.5), (2, 'heath', 8, NULL), (3, 'orchard', 10, 30.0), (4, NULL, 6, 12.5),
  (5, 'orchard', NULL, 30.0), (6, 'moor', 11, 4.0);
CREATE TABLE visits (hive INT, site STRING, mites INT);
INSERT INTO visits VALUES (1, 'heath', 3), (1, 'heath', 8), (3, 'orchard', NULL), (3, 'moor', 10), (9, NULL, 6), (NULL, 'heath', 8);

SELECT id, row_number() OVER w, rank() OVER (ORDER BY yield DESC), dense_rank() OVER (ORDER BY yield), ntile(4) OVER (ORDER BY id),
  lag(frames) OVER w, lead(frames, 1, -1) OVER w
FROM hives WINDOW w AS (PARTITION BY site ORDER BY id) ORDER BY id;
SELECT id, sum(id) OVER (ORDER BY frames), sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING),
  count(*) OVER (ORDER BY frames RANGE BETWEEN 2 PRECEDING AND CURRENT ROW), max(yield) OVER (),
  last_value(yield, true) OVER (ORDER BY id)
FROM hives ORDER BY id;
SELECT site, sum(id), sum(sum(id)) OVER (ORDER BY site) FROM hives GROUP BY site ORDER BY site;
SELECT id FROM hives QUALIFY row_number() OVER (PARTITION BY site ORDER BY id DESC) = 1 ORDER BY id;
SELECT * FROM (SELECT id FROM hives QUALIFY row_number() OVER (PARTITION BY site ORDER BY id DESC) = 1) newest ORDER BY id;
