-- What a cluster's .hiverc holds for ESRI's functions. The second jar is not on Maven Central, so it is not on
-- this HDFS: skep says so and goes on, since it has those classes built in.
ADD JAR hdfs:///user/esri/esri-geometry-api-2.2.4.jar;
ADD JAR hdfs:///user/esri/spatial-sdk-hive.jar;

CREATE TEMPORARY FUNCTION ST_LineString AS 'com.esri.hadoop.hive.ST_LineString';
CREATE TEMPORARY FUNCTION ST_SetSRID AS 'com.esri.hadoop.hive.ST_SetSRID';
CREATE TEMPORARY FUNCTION ST_GeodesicLengthWGS84 AS 'com.esri.hadoop.hive.ST_GeodesicLengthWGS84';
CREATE TEMPORARY FUNCTION ST_Polygon AS 'com.esri.hadoop.hive.ST_Polygon';
CREATE TEMPORARY FUNCTION ST_Intersects AS 'com.esri.hadoop.hive.ST_Intersects';
CREATE FUNCTION ST_Point AS 'com.esri.hadoop.hive.ST_Point' USING JAR 'hdfs:///user/esri/esri-geometry-api-2.2.4.jar';
