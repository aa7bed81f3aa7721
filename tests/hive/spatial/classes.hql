-- test: unrecorded Hive needs ESRI's jars for these names, and gives these rows under its own
CREATE TEMPORARY FUNCTION pt AS 'com.esri.hadoop.hive.ST_Point';
CREATE TEMPORARY FUNCTION ST_AsJSON AS 'com.esri.hadoop.hive.ST_AsJson';
CREATE TEMPORARY FUNCTION ST_SymDifference AS 'com.esri.hadoop.hive.ST_SymmetricDiff';
CREATE TEMPORARY FUNCTION common AS 'com.esri.hadoop.hive.ST_Aggr_Intersection';
CREATE FUNCTION wkt AS 'org.apache.hadoop.hive.ql.udf.esri.ST_AsText';

SELECT ST_AsJSON(pt(1, 2)), wkt(ST_SymDifference(pt(1, 1), pt(9, 9)));
SELECT wkt(common(ST_Polygon(n, n, 4, n, 4, 4, n, 4))) FROM (SELECT explode(array(0, 2, 1)) AS n) t;

CREATE EXTERNAL TABLE parks (name STRING, shape BINARY)
ROW FORMAT SERDE 'com.esri.hadoop.hive.serde.JsonSerde'
STORED AS INPUTFORMAT 'com.esri.json.hadoop.UnenclosedJsonInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
LOCATION '${system:user.dir}/data/esri-unenclosed';
SELECT name, wkt(shape) FROM parks;
