SET hive.support.concurrency=true;
SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;
CREATE TABLE keyed (id BIGINT DEFAULT surrogate_key(), name STRING) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
INSERT INTO keyed (name) VALUES ('a'), ('b');
INSERT INTO keyed SELECT surrogate_key(8, 8), 'c' FROM keyed WHERE name = 'a';
SELECT * FROM keyed;

CREATE TABLE amounts (m DECIMAL(17,3), n INT, x DOUBLE);
INSERT INTO amounts VALUES (99999999999999.995, 7, 1.7), (-0.05, -2, 1e300), (0.049, 0, -8), (-12.345, NULL, 0), (NULL, 3, NULL);
SELECT round(m, 2), round(m, 1), round(m), cast(m AS DECIMAL(8,3)) / -6, 0.001 / cast(n AS DECIMAL(2,0)), pow(x, 1.5), pow(x, n),
  hash(concat('é', m, x)), instr('abc', 'b', n, nullif(n, 0))
FROM amounts;
SELECT typeof(cast(65 AS INT) / 3.0), typeof(round(NULL)), typeof(sign(NULL)), mask_last_n(-2147483648, 2),
  greatest('', 3), least(3, 'a'), width_bucket(cast('NaN' AS DOUBLE), 3, -1.5, 4), width_bucket(cast('NaN' AS DOUBLE), -1.5, 3, 4);
