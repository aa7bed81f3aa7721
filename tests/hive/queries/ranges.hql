-- Hive's vectorised windows do not see that equal doubles are peers.
SET hive.vectorized.execution.enabled=false;
CREATE TABLE frames (bit INT, k INT, d DOUBLE, m DECIMAL(6,2));
INSERT INTO frames VALUES (1, NULL, 1.5, 1.00), (2, NULL, 1.5, 2.50), (4, 1, 1.5, 3.00), (8, 2, 2.5, 4.99), (16, 4, NULL, NULL);

SELECT bit, sort_array(collect_list(bit) OVER (ORDER BY k DESC RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING)),
  count(*) OVER (ORDER BY k DESC RANGE BETWEEN 3 PRECEDING AND 1 PRECEDING)
FROM frames ORDER BY bit;
SELECT bit, max(bit) OVER (ORDER BY k NULLS FIRST RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING) FROM frames ORDER BY bit;
SELECT bit, sum(bit) OVER (ORDER BY m RANGE 1 PRECEDING), sum(bit) OVER (ORDER BY m RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING),
  sum(bit) OVER (ORDER BY m RANGE BETWEEN 3 PRECEDING AND 1 PRECEDING), sum(bit) OVER (ORDER BY d)
FROM frames ORDER BY bit;
