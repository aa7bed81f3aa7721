-- Fills an HBase table from a log. The key is the time in milliseconds, and the one cell holds two numbers of 8 bytes.

ADD JAR dates.jar;
CREATE TEMPORARY FUNCTION epoch_millis AS 'EpochMillis';

CREATE TEMPORARY EXTERNAL TABLE events (type STRING, page BIGINT, revision BIGINT, title STRING, happened STRING, account STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ' '
LOCATION '${system:user.dir}/examples/edits-in-period/log';

CREATE TABLE edits_by_time (millis BIGINT, ids BINARY)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key#b,byTime:ids#b')
TBLPROPERTIES ('hbase.table.name' = 'Edits');

INSERT INTO edits_by_time
SELECT epoch_millis(happened), unhex(concat(lpad(hex(page), 16, '0'), lpad(hex(revision), 16, '0')))
FROM events
WHERE type = 'EDIT';
