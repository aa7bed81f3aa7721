-- Jars that others wrote and published.
!sh data/fetch;
ADD JARS published/hive-contrib.jar published/datasketches-hive.jar published/datasketches-java.jar published/datasketches-memory.jar;
CREATE TABLE scores AS SELECT pos n, concat('team ', pos % 7) team, CAST(pos * 37 % 101 AS DOUBLE) score
FROM (SELECT posexplode(split(space(9999), ' '))) t;

CREATE TEMPORARY FUNCTION plus AS 'org.apache.hadoop.hive.contrib.udf.example.UDFExampleAdd';
CREATE TEMPORARY FUNCTION array_sum AS 'org.apache.hadoop.hive.contrib.udf.example.UDFExampleArraySum';
CREATE TEMPORARY FUNCTION map_text AS 'org.apache.hadoop.hive.contrib.udf.example.UDFExampleMapConcat';
CREATE TEMPORARY FUNCTION struct_text AS 'org.apache.hadoop.hive.contrib.udf.example.UDFExampleStructPrint';
CREATE TEMPORARY FUNCTION formatted AS 'org.apache.hadoop.hive.contrib.udf.example.UDFExampleFormat';
CREATE TEMPORARY FUNCTION sequence AS 'org.apache.hadoop.hive.contrib.udf.UDFRowSequence';
SELECT sequence(), plus(n, 1, 2), plus(score, 0.5), array_sum(array(score, 1D)), map_text(map('k', team)), struct_text(struct(n, team)),
  formatted('%s:%05d', team, n) FROM scores WHERE n < 3;

CREATE TEMPORARY FUNCTION mean AS 'org.apache.hadoop.hive.contrib.udaf.example.UDAFExampleAvg';
CREATE TEMPORARY FUNCTION top AS 'org.apache.hadoop.hive.contrib.udaf.example.UDAFExampleMaxN';
CREATE TEMPORARY FUNCTION greatest_of AS 'org.apache.hadoop.hive.contrib.udaf.example.UDAFExampleMax';
CREATE TEMPORARY FUNCTION hll AS 'org.apache.datasketches.hive.hll.DataToSketchUDAF';
CREATE TEMPORARY FUNCTION hll_union AS 'org.apache.datasketches.hive.hll.UnionSketchUDAF';
CREATE TEMPORARY FUNCTION hll_estimate AS 'org.apache.datasketches.hive.hll.SketchToEstimateUDF';
CREATE TEMPORARY FUNCTION theta AS 'org.apache.datasketches.hive.theta.DataToSketchUDAF';
CREATE TEMPORARY FUNCTION theta_estimate AS 'org.apache.datasketches.hive.theta.EstimateSketchUDF';
CREATE TEMPORARY FUNCTION frequent AS 'org.apache.datasketches.hive.frequencies.DataToStringsSketchUDAF';
CREATE TEMPORARY FUNCTION frequent_items AS 'org.apache.datasketches.hive.frequencies.GetFrequentItemsFromStringsSketchUDTF';
SELECT team, mean(score), top(score, 2), greatest_of(n), hll_estimate(hll(n)), theta_estimate(theta(n, 256)) FROM scores GROUP BY team ORDER BY team;
SELECT hll_estimate(hll_union(sketch)) FROM (SELECT team, hll(score) sketch FROM scores GROUP BY team) t;
SELECT item, estimate FROM (SELECT frequent(team, 16) sketch FROM scores) t LATERAL VIEW frequent_items(sketch) f ORDER BY item;

CREATE TEMPORARY FUNCTION count_twice AS 'org.apache.hadoop.hive.contrib.udtf.example.GenericUDTFCount2';
SELECT count_twice(n) FROM scores;

-- Hive 4 has the same library built in.
SELECT ds_hll_estimate(ds_hll_sketch(n)), ds_theta_estimate(ds_theta_sketch(team)), ds_kll_n(ds_kll_sketch(CAST(score AS FLOAT))) FROM scores;
