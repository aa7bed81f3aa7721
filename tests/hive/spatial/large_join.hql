-- test: unrecorded Hive would try 100 million pairs for each query; every square holds just its own point
-- test: large
CREATE TABLE cells AS
SELECT ST_Point(x + 0.5, y + 0.5) AS middle, ST_Polygon(x, y, x + 1, y, x + 1, y + 1, x, y + 1) AS square, 100 * y + x AS id
FROM (SELECT pos % 100 AS x, pos DIV 100 AS y FROM (SELECT posexplode(split(space(9999), ' '))) numbers) places;

SELECT count(*), sum(abs(a.id - b.id)) FROM cells a JOIN cells b WHERE ST_Contains(a.square, b.middle) = true;
SELECT count(*) FROM cells a, cells b, cells c WHERE ST_Within(a.middle, b.square) AND ST_Intersects(c.square, a.middle);
SELECT count(*), count(a.id), count(b.id) FROM cells a FULL JOIN cells b ON ST_Contains(a.square, b.middle) AND a.id < 10;
SELECT count(*) FROM cells a WHERE NOT EXISTS (SELECT 1 FROM cells b WHERE ST_Equals(a.middle, b.middle) AND b.id >= 25);
