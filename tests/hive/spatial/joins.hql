CREATE EXTERNAL TABLE zone_texts (id INT, name STRING, wkt STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' LOCATION '${system:user.dir}/data/zones';
CREATE EXTERNAL TABLE places (id INT, x DOUBLE, y DOUBLE)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' LOCATION '${system:user.dir}/data/places';
CREATE TABLE zones AS SELECT id, name, ST_GeomFromText(wkt) AS shape FROM zone_texts;

SELECT name, count(*), sum(p.id) FROM zones z JOIN places p WHERE ST_Contains(shape, ST_Point(x, y)) GROUP BY name ORDER BY name;
SELECT name, count(*), sum(p.id) FROM places p, zone_texts z
WHERE ST_Intersects(ST_Point(x, y), ST_GeomFromText(wkt)) AND p.id % 7 <> z.id GROUP BY name ORDER BY name;
SELECT name, count(p.id), count(*) FROM places p LEFT JOIN zones z ON ST_Within(ST_Point(x, y), shape) GROUP BY name ORDER BY name;
SELECT name, count(p.id) FROM zones z LEFT JOIN places p ON ST_Touches(shape, ST_Point(x, y)) GROUP BY name ORDER BY name;
SELECT name, count(*) FROM zones z JOIN places p ON ST_Disjoint(shape, ST_Point(x, y)) GROUP BY name ORDER BY name;
SELECT a.name AS one, b.name AS two FROM zones a JOIN zones b ON ST_EnvIntersects(a.shape, b.shape) AND a.id < b.id ORDER BY one, two;

-- Two tests in one query, and one beside an equality.
SELECT a.name AS one, b.name AS two, count(*) FROM places p, zones a, zones b
WHERE ST_Intersects(a.shape, ST_Point(x, y)) AND ST_Intersects(b.shape, ST_Point(y, x)) GROUP BY a.name, b.name ORDER BY one, two;
SELECT p.id FROM places p JOIN zones z ON p.id % 7 = z.id AND ST_Intersects(shape, ST_Point(x, y)) ORDER BY p.id;
