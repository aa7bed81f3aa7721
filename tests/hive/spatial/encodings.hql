CREATE EXTERNAL TABLE texts (wkt STRING) LOCATION '${system:user.dir}/data/shapes';
CREATE TABLE shapes AS SELECT wkt, ST_GeomFromText(wkt) AS g FROM texts;

SELECT wkt, hex(g) FROM shapes;
SELECT ST_AsText(g), ST_AsJson(g), ST_AsGeoJson(g), ST_AsText(ST_GeomCollection(wkt))
FROM shapes WHERE wkt <> 'polygon ((0 0, 2 2, 2 0, 0 2))';
SELECT hex(ST_AsBinary(g)), ST_AsText(ST_GeomFromWKB(ST_AsBinary(g))), ST_AsText(ST_GeomFromShape(ST_AsShape(g))) FROM shapes;
SELECT ST_GeometryType(ST_PointFromWKB(b)), ST_GeometryType(ST_LineFromWKB(b)), ST_GeometryType(ST_PolyFromWKB(b)),
  ST_GeometryType(ST_MPointFromWKB(b)), ST_GeometryType(ST_MLineFromWKB(b)), ST_SRID(ST_MPolyFromWKB(b, 4326))
FROM (SELECT ST_AsBinary(g) AS b FROM shapes) t;
SELECT ST_AsText(ST_GeomFromWKB(unhex('00000000013FF00000000000004000000000000000'))), ST_GeomFromWKB(unhex('0101'));

SELECT ST_AsJson(g), ST_AsGeoJson(g)
FROM (SELECT ST_SetSRID(ST_Point(1, 2), srid) AS g FROM (SELECT explode(array(0, 4326, 3857, 102100, 2263, 54004, 2181, NULL)) AS srid) s) t;

SELECT ST_AsText(g), ST_AsJson(g), ST_GeometryType(g), ST_SRID(g), ST_Area(g)
FROM (SELECT ST_GeomFromJson(json) AS g FROM (SELECT explode(array(
  '{"rings":[[[0,0],[1,0],[0,1],[0,0]]]}',
  '{"rings":[[[0,0],[0,4],[4,0]],[[5,5],[5,6],[6,5],[5,5]]],"spatialReference":{"wkid":102100,"latestWkid":3857}}',
  '{"hasM":true,"paths":[[[0,0,1],[1,1]]]}', '{"paths":[[[0,0]]]}', '{"paths":[[]]}', '{"points":[[1,2]]}',
  '{"xmin":1,"ymin":2,"xmax":3,"ymax":4}', '{"x":"1","y":2,"m":3}', '{"x":null}', '{}', 'x', NULL)) AS json) j) t;

SELECT ST_AsText(g), ST_AsGeoJson(g), ST_SRID(g)
FROM (SELECT ST_GeomFromGeoJson(json) AS g FROM (SELECT explode(array(
  '{"type":"Point","coordinates":[1,2,3,4]}', '{"type":"Point","coordinates":[]}',
  '{"type":"Point","coordinates":[1,2],"crs":null}',
  '{"type":"Point","coordinates":[1,2],"crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::3857"}}}',
  '{"type":"Point","coordinates":[1,2],"crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:OGC:1.3:CRS83"}}}',
  '{"coordinates":[[1,2],[3,4,5]],"type":"LineString"}',
  '{"type":"Feature","geometry":{"type":"Point","coordinates":[1,2]}}', '{"type":"point","coordinates":[1,2]}')) AS json) j) t;

SELECT ST_AsText(ST_Point('1', 2.5)), ST_AsText(ST_Point(1, 2, NULL, 4)), ST_AsText(ST_PointZ(1, 2, 3, 4)), ST_PointZ(1, 2, NULL),
  ST_Point(NULL, 1), ST_Point('linestring (0 0, 1 1)');
SELECT ST_AsText(ST_LineString(1, 1)), ST_LineString(1, 2, 3), ST_LineString(1, 2, NULL, 4),
  ST_AsText(ST_LineString(array(1.5, 2.5), array(1, 2))), ST_LineString(array(1, 2), array(1)),
  ST_AsText(ST_LineString(array(ST_PointZ(1, 2, 3), ST_Point(3, 4))));
SELECT ST_AsText(ST_Polygon(1, 1, 1, 4, 4, 1)), ST_Polygon(1, 1, 1, 4), ST_AsText(ST_MultiPoint(1, 1, 2, 2)),
  ST_AsText(ST_MultiLineString(array(1, 1), array(2, 2, 3, 3))),
  ST_AsText(ST_MultiPolygon(array(1, 1, 1, 2, 2, 2), array(3, 3, 4, 3, 4, 4, 3, 3)));
