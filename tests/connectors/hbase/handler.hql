-- The rows that the real Pig wrote. An empty cell is no number.
CREATE EXTERNAL TABLE people (k STRING, name STRING, age INT, same INT, score DOUBLE, member BOOLEAN, short BIGINT, marks MAP<STRING, INT>)
STORED BY '${handler}'
WITH SERDEPROPERTIES (
  'hbase.columns.mapping' = ':key, text:name, text:age, binary:age#b, binary:score#bin, binary:member#b, binary:age#b, binary:x.*#s:b',
  'hbase.columns.mapping.prefix.hide' = 'true')
TBLPROPERTIES ('hbase.table.name' = 'by_pig');
SELECT * FROM people;

CREATE TABLE visits (id STRUCT<site: STRING, day: INT>, stamp BIGINT, pages ARRAY<STRING>, total DECIMAL(5, 1), hours MAP<INT, DOUBLE>)
ROW FORMAT DELIMITED COLLECTION ITEMS TERMINATED BY '~'
STORED BY '${handler}' WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,:timestamp,a:pages,a:total,h:#b:s');
INSERT INTO visits SELECT named_struct('site', 'x', 'day', 1), 1000, array('p', 'q'), 1.5, map(9, 0.5D, 10, NULL, 300, 2D);
-- Equal keys merge, a NULL leaves the old cell, and OVERWRITE clears nothing.
INSERT OVERWRITE TABLE visits VALUES
  (named_struct('site', 'x', 'day', 1), 2000, NULL, 2.5, NULL), (named_struct('site', 'y', 'day', 2), 500, NULL, 3, NULL);
SELECT * FROM visits;

-- A row that has none of the cells that a query reads is not seen, but a query of keys sees all.
SELECT id.site, stamp, pages FROM visits;
SELECT count(*) FROM visits;

-- The same cells as text, with the key implied. The last put of a key wins.
CREATE EXTERNAL TABLE raw_visits (k STRING, pages STRING) STORED BY '${handler}'
WITH SERDEPROPERTIES ('hbase.columns.mapping' = 'a:pages', 'hbase.table.name' = 'VISITS');
INSERT INTO raw_visits VALUES ('z~3', 'one'), ('z~3', 'two');
SELECT * FROM raw_visits;
