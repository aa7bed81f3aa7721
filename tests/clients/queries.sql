SELECT * FROM every;
SELECT IF(i = 0, b, NULL) b, IF(i = 0, ti, NULL) ti, IF(i = 0, i, NULL) i, IF(i = 0, f, NULL) f, IF(i = 0, de, NULL) de, IF(i = 0, s, NULL) s, IF(i = 0, bin, NULL) bin, IF(i = 0, ts, NULL) ts, NULL n FROM every;
SELECT INTERVAL '1-2' YEAR TO MONTH ym, INTERVAL '1 2:3:4.5' DAY TO SECOND ds, create_union(1, 1, 'u') u, TIMESTAMP '2024-02-29 13:14:15.25' ts;
SELECT i FROM every WHERE i < 0;
SHOW TABLES;
