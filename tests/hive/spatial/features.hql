CREATE EXTERNAL TABLE esri_enclosed (name STRING, shape BINARY, visits INT, share DOUBLE, open BOOLEAN, since DATE, seen TIMESTAMP)
ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.udf.esri.serde.EsriJsonSerDe'
STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.esriJson.EnclosedEsriJsonInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
LOCATION '${system:user.dir}/data/esri-enclosed';
SELECT name, ST_AsText(shape), ST_SRID(shape), visits, share, open, since, seen FROM esri_enclosed;

CREATE EXTERNAL TABLE esri_unenclosed (name STRING, shape BINARY, visits INT)
ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.udf.esri.serde.EsriJsonSerDe'
STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.esriJson.UnenclosedEsriJsonInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
LOCATION '${system:user.dir}/data/esri-unenclosed';
SELECT name, ST_AsText(shape), ST_SRID(shape), visits FROM esri_unenclosed;

CREATE EXTERNAL TABLE geo_enclosed (name STRING, shape BINARY, visits INT)
ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.udf.esri.serde.GeoJsonSerDe'
STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.esriJson.EnclosedGeoJsonInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
LOCATION '${system:user.dir}/data/geo-enclosed';
SELECT name, ST_AsText(shape), ST_SRID(shape), visits FROM geo_enclosed;

CREATE EXTERNAL TABLE geo_unenclosed (name STRING, shape BINARY, visits INT)
ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.udf.esri.serde.GeoJsonSerDe'
STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.esriJson.UnenclosedGeoJsonInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
LOCATION '${system:user.dir}/data/geo-unenclosed';
SELECT name, ST_AsText(shape), ST_SRID(shape), visits FROM geo_unenclosed;

CREATE TABLE esri_written (name STRING, shape BINARY, visits INT, share DOUBLE, open BOOLEAN, since DATE, seen TIMESTAMP)
ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.udf.esri.serde.EsriJsonSerDe' STORED AS TEXTFILE LOCATION '${system:user.dir}/esri';
INSERT INTO esri_written SELECT * FROM esri_enclosed;
CREATE EXTERNAL TABLE esri_lines (line STRING) LOCATION '${system:user.dir}/esri';
SELECT * FROM esri_lines;
SELECT name, ST_AsText(shape), since, seen FROM esri_written;

CREATE TABLE geo_written (name STRING, shape BINARY, visits INT, share DOUBLE, open BOOLEAN, since DATE, seen TIMESTAMP)
ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.udf.esri.serde.GeoJsonSerDe' STORED AS TEXTFILE LOCATION '${system:user.dir}/geo';
INSERT INTO geo_written SELECT * FROM esri_enclosed;
CREATE EXTERNAL TABLE geo_lines (line STRING) LOCATION '${system:user.dir}/geo';
SELECT * FROM geo_lines;
SELECT name, ST_AsText(shape), since, seen FROM geo_written;
