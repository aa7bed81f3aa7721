-- Loads two CSV files, joins them, and stores the arrivals per day of each ferry route in a text table.
--
--   skep hive -f examples/busiest-routes/routes.hql

CREATE DATABASE IF NOT EXISTS skep_examples;
USE skep_examples;

CREATE TABLE IF NOT EXISTS routes (id INT, name STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
TBLPROPERTIES ('skip.header.line.count' = '1');

CREATE TABLE IF NOT EXISTS movements (sailed DATE, route_id STRING, pier STRING, event STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
TBLPROPERTIES ('skip.header.line.count' = '1');

LOAD DATA LOCAL INPATH 'examples/busiest-routes/routes.csv' OVERWRITE INTO TABLE routes;
LOAD DATA LOCAL INPATH 'examples/busiest-routes/movements.csv' OVERWRITE INTO TABLE movements;

CREATE TABLE IF NOT EXISTS busiest_routes (id INT, name STRING, daily_arrivals INT)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t';

-- Hive compares a STRING with an INT as numbers: '02' joins route 2, and the charter 'X' joins nothing.
INSERT OVERWRITE TABLE busiest_routes
SELECT r.id, r.name, CAST(count(*) / 2 AS INT)
FROM movements m
JOIN routes r ON m.route_id = r.id
WHERE m.event = 'arrival'
GROUP BY r.id, r.name;

SELECT * FROM busiest_routes ORDER BY daily_arrivals DESC;
