CREATE EXTERNAL TABLE texts (wkt STRING) LOCATION '${system:user.dir}/data/shapes';
CREATE TABLE shapes AS SELECT wkt, ST_GeomFromText(wkt) AS g FROM texts;

SELECT wkt, ST_GeometryType(g), ST_IsEmpty(g), ST_IsSimple(g), ST_IsClosed(g), ST_IsRing(g), ST_Is3D(g), ST_IsMeasured(g),
  ST_Dimension(g), ST_CoordDim(g), ST_NumPoints(g), ST_NumGeometries(g), ST_NumInteriorRing(g)
FROM shapes;
SELECT ST_X(g), ST_Y(g), ST_Z(g), ST_M(g), ST_MinX(g), ST_MaxX(g), ST_MinY(g), ST_MaxY(g), ST_MinZ(g), ST_MaxZ(g), ST_MinM(g), ST_MaxM(g),
  ST_Area(g), ST_Length(g), ST_AsText(ST_Centroid(g))
FROM shapes;
SELECT ST_AsText(ST_Boundary(g)) FROM shapes WHERE ST_CoordDim(g) = 2 OR ST_Dimension(g) > 0;
SELECT ST_AsText(ST_PointN(g, 0)), ST_AsText(ST_PointN(g, 2)), ST_AsText(ST_ExteriorRing(g)),
  ST_AsText(ST_InteriorRingN(g, 1)), ST_AsText(ST_GeometryN(g, 2)), ST_AsText(ST_GeometryN(g, 3))
FROM shapes WHERE NOT ST_IsEmpty(g);
SELECT ST_AsText(ST_StartPoint(g)), ST_AsText(ST_EndPoint(g)), ST_AsText(ST_Envelope(g))
FROM shapes WHERE NOT ST_IsEmpty(g) AND NOT ST_Is3D(g);

SELECT ST_GeodesicLengthWGS84(ST_GeomFromText(wkt, 4326)), ST_GeodesicLengthWGS84(ST_GeomFromText(wkt))
FROM (SELECT explode(array(
  'linestring (0 0, 1 0)', 'linestring (0 0, 0.03 0.04)', 'linestring (-122.445368 37.782551, -122.444586 37.782745)',
  'linestring (179.98 -80, -179.98 -80.03)', 'linestring (13.4 52.5, -74 40.7, 151.2 -33.9)', 'linestring (5 5, 5 5)',
  'linestring (0 90, 50 90)', 'linestring (370 100, 10 10)', 'polygon ((0 0, 1 0, 1 1))', 'multipoint (0 0, 1 1)')) AS wkt) t;
SELECT round(ST_GeodesicLengthWGS84(ST_SetSRID(ST_LineString(0, 0, 180, 0), 4326)), 3),
  round(ST_GeodesicLengthWGS84(ST_SetSRID(ST_LineString(0, 0.1, 179.8, -0.2), 4326)), 2);

SELECT ST_Bin(size, ST_Point(1.3, -7)), ST_AsText(ST_BinEnvelope(size, ST_Bin(size, 'point (1.3 -7)'))),
  ST_AsText(ST_BinEnvelope(size, ST_Point(1, 1))), ST_Bin(size, ST_LineString(0, 0, 1, 1))
FROM (SELECT explode(array(0.001, 0.5, 1, 25)) AS size) t;

SELECT ST_AsText(ST_GeometryN(ST_GeomFromText(wkt), 1)) FROM texts WHERE wkt LIKE 'multi%' AND wkt NOT LIKE '%empty';
