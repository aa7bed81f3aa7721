CREATE EXTERNAL TABLE texts (one STRING, two STRING, first_text STRING, second_text STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' LOCATION '${system:user.dir}/data/pairs';
CREATE VIEW pairs AS SELECT one, two, ST_GeomFromText(first_text) AS a, ST_GeomFromText(second_text) AS b FROM texts;

SELECT one, two, ST_AsText(ST_Intersection(a, b)), ST_AsText(ST_Difference(a, b)), ST_AsText(ST_Difference(b, a)) FROM pairs;
SELECT one, two, ST_AsText(ST_Union(a, b)), ST_AsText(ST_SymmetricDiff(b, a)) FROM pairs;
SELECT one, two, ST_NumPoints(ST_ConvexHull(a, b)), ST_Area(ST_ConvexHull(a, b)), ST_GeometryType(ST_ConvexHull(a, b)) FROM pairs;
SELECT one, distance, ST_GeometryType(ST_Buffer(a, distance)), round(ST_Area(ST_Buffer(a, distance)), 8)
FROM pairs LATERAL VIEW explode(array(0, 0.3, 2.5, -0.4, -3)) d AS distance WHERE one = two AND one <> 'nothing';
SELECT ST_AsText(ST_Buffer(ST_Point(1, 1), 2));
SELECT ST_AsText(ST_Intersection(ST_GeomFromText('linestring z (0 0 0, 4 4 8)'), ST_Polygon(1, 0, 3, 0, 3, 9, 1, 9)));
SELECT ST_AsText(ST_Union(ST_Point(1, 1))), ST_AsText(ST_Union(ST_Point(3, 3), ST_Point(1, 1), ST_Point(3, 3)));

SELECT ST_Dimension(b), ST_GeometryType(ST_Aggr_Union(b)), ST_Area(ST_Aggr_Union(b)), round(ST_Length(ST_Aggr_Union(b)), 9),
  ST_GeometryType(ST_Aggr_ConvexHull(b)), ST_Area(ST_Aggr_ConvexHull(b))
FROM pairs GROUP BY ST_Dimension(b) ORDER BY 1;
SELECT ST_Aggr_Union(a) FROM pairs WHERE one = 'absent';
