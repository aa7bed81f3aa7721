-- test: unrecorded the keys and decimals are worked out from Hive's rules, and the last row is from the differential test
SET hive.support.concurrency=true;
SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;
CREATE TABLE keyed (id BIGINT DEFAULT surrogate_key(), name STRING) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
INSERT INTO keyed (name) VALUES ('a'), ('b');
INSERT INTO keyed SELECT surrogate_key(8, 8), 'c' FROM keyed WHERE name = 'a';
SELECT * FROM keyed;

CREATE TABLE amounts (m DECIMAL(17,3), n INT);
INSERT INTO amounts VALUES (99999999999999.995, 7), (-0.05, -2), (0.049, 0), (-12.345, NULL);
SELECT round(m, 2), round(m, 1), round(m), cast(m AS DECIMAL(8,3)) / -6, 0.001 / cast(n AS DECIMAL(2,0)) FROM amounts;
SELECT typeof(cast(65 AS INT) / 3.0), typeof(round(NULL)), typeof(sign(NULL)), mask_last_n(cast('-2147483648' AS INT), 2),
  greatest('', -1000), width_bucket(cast('NaN' AS DOUBLE), 3, -1.5, 4);
