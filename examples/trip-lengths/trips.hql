-- Turns the GPS fixes of delivery vans into the length and speed of each trip, and finds the trips that end at the airport.
--
--   skep hive -f examples/trip-lengths/trips.hql
--
-- The ST_ functions are built in. Scripts that add ESRI's jars and declare its classes run too, and need neither.

CREATE TEMPORARY EXTERNAL TABLE fixes (trip INT, taken STRING, latitude DOUBLE, longitude DOUBLE)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
LOCATION '${system:user.dir}/examples/trip-lengths/fixes';

-- A trip's first fix has none before it, so its leg is NULL and the sums skip it.
-- A line has a length in metres only under SRID 4326.
WITH legs AS (
  SELECT
    trip,
    taken,
    unix_timestamp(taken) - unix_timestamp(lag(taken) OVER route) AS seconds,
    ST_LineString(lag(longitude) OVER route, lag(latitude) OVER route, longitude, latitude) AS leg
  FROM fixes
  WINDOW route AS (PARTITION BY trip ORDER BY taken)
),
trips AS (
  SELECT trip, min(taken) AS started, sum(seconds) AS seconds, sum(ST_GeodesicLengthWGS84(ST_SetSRID(leg, 4326))) AS metres
  FROM legs
  GROUP BY trip
)
SELECT trip, started, round(metres / 1000, 3) AS kilometres, round(3.6 * metres / seconds, 1) AS kilometres_an_hour
FROM trips
ORDER BY trip;

SELECT trip, ST_AsText(origin)
FROM (
  SELECT
    trip,
    ST_Point(longitude, latitude) AS here,
    first_value(ST_Point(longitude, latitude)) OVER (PARTITION BY trip ORDER BY taken) AS origin,
    row_number() OVER (PARTITION BY trip ORDER BY taken DESC) AS from_end
  FROM fixes
) numbered
WHERE from_end = 1 AND ST_Intersects(ST_Polygon(9.998, 53.627, 10.011, 53.626, 10.013, 53.637, 9.999, 53.639), here)
ORDER BY trip;
