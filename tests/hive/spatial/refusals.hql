-- test: unrecorded Hive gives stale values for the flawed features, or fails
set hive.cli.errors.ignore=true;
SELECT ST_AsText('point (1 1)');
SELECT ST_X(CAST('not a geometry' AS BINARY));
SELECT ST_Contains('polygon', 'point (1 1)');
SELECT ST_MultiPolygon(array(1, 1, 2, 2, 3, 1), 4);

CREATE EXTERNAL TABLE parks (name STRING, visits INT, shape BINARY)
ROW FORMAT SERDE 'com.esri.hadoop.hive.serde.EsriJsonSerDe'
STORED AS INPUTFORMAT 'com.esri.json.hadoop.EnclosedEsriJsonInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
LOCATION '${system:user.dir}/data/cut';
SELECT name FROM parks;
ALTER TABLE parks SET LOCATION 'file://${system:user.dir}/data/flawed';
SELECT name FROM parks;
ALTER TABLE parks SET FILEFORMAT INPUTFORMAT 'com.esri.json.hadoop.UnenclosedEsriJsonInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat' SERDE 'com.esri.hadoop.hive.serde.EsriJsonSerDe';
SELECT name, visits, ST_AsText(shape) FROM parks;
