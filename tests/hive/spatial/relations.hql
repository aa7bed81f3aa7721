CREATE EXTERNAL TABLE texts (one STRING, two STRING, first_text STRING, second_text STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' LOCATION '${system:user.dir}/data/pairs';
CREATE VIEW pairs AS SELECT one, two, ST_GeomFromText(first_text) AS a, ST_GeomFromText(second_text) AS b FROM texts;

SELECT one, two, ST_Contains(a, b), ST_Within(a, b), ST_Equals(a, b), ST_Disjoint(a, b), ST_Intersects(a, b), ST_Touches(a, b),
  ST_Crosses(a, b), ST_Crosses(b, a), ST_Overlaps(a, b), ST_EnvIntersects(a, b), ST_Distance(a, b),
  ST_Relate(a, b, '1********'), ST_Relate(a, b, '*T*******'), ST_Relate(a, b, '****0****'), ST_Relate(b, a, '**2***F**')
FROM pairs
-- Hive says that these two intersect, and that they are 2 apart.
WHERE NOT (one = 'side' AND two = 'lines');

-- The named relations are false for NULL and take text. The others are NULL, also where the references differ.
SELECT ST_Contains(NULL, ST_Point(1, 1)), ST_Disjoint(ST_Point(1, 1), NULL), ST_Contains('polygon ((0 0, 3 0, 0 3))', 'point (1 1)'),
  ST_Intersects(1, 2), ST_EnvIntersects(NULL, ST_Point(1, 1)), ST_Relate(ST_Point(1, 1), ST_Point(1, 1), 'T');
SELECT ST_Equals(a, b), ST_EnvIntersects(a, b), ST_Distance(a, b), ST_Relate(a, b, 'T********'), ST_Union(a, b)
FROM (SELECT ST_Point(1, 1) AS a, ST_SetSRID(ST_Point(1, 1), 4326) AS b) t;

-- The tolerance is that of the first argument's reference.
SELECT srid, gap, ST_Intersects(square, point), ST_Intersects(point, square), ST_Touches(square, point),
  ST_Contains(square, ST_LineString(0.5, 0.5, 1 + gap, 0.5))
FROM (
  SELECT srid, gap, ST_SetSRID(ST_Polygon(0, 0, 1, 0, 1, 1, 0, 1), srid) AS square, ST_Point(1 + gap, 0.5) AS point
  FROM (SELECT explode(array(0, 4326, 3857, 7844)) AS srid) s LATERAL VIEW explode(array(1e-15, 1e-9, 1e-4, 0.1)) g AS gap
) t;
SELECT ST_Contains(ST_LineString(0.1, 0.1, 0.7, 0.3), ST_Point(0.4, 0.2)),
  ST_Touches(ST_Polygon(0.1, 0.1, 0.7, 0.3, 0.1, 0.9), ST_Polygon(0.4, 0.2, 0.7, 0.3, 0.7, 0));
