-- The arrivals per day of each ferry route, stored in MongoDB. `run` starts a server and gives its port.

CREATE TABLE IF NOT EXISTS routes (id INT, name STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
TBLPROPERTIES ('skip.header.line.count' = '1');

CREATE TABLE IF NOT EXISTS movements (sailed DATE, route_id STRING, pier STRING, event STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
TBLPROPERTIES ('skip.header.line.count' = '1');

LOAD DATA LOCAL INPATH 'examples/busiest-routes/routes.csv' OVERWRITE INTO TABLE routes;
LOAD DATA LOCAL INPATH 'examples/busiest-routes/movements.csv' OVERWRITE INTO TABLE movements;

-- The handler needs no jar. A space in the mapping would become part of a field's name.
CREATE EXTERNAL TABLE IF NOT EXISTS busiest_routes (id INT, name STRING, daily_arrivals INT)
STORED BY "org.yong3.hive.mongo.MongoStorageHandler"
WITH serdeproperties ("mongo.column.mapping" = "_id,name,daily_arrivals")
tblproperties (
  "mongo.host" = "127.0.0.1",
  "mongo.port" = "${port}",
  "mongo.db" = "ferries",
  "mongo.collection" = "busiest_routes"
);

INSERT INTO TABLE busiest_routes
SELECT r.id, r.name, CAST(count(*) / 2 AS INT)
FROM movements m
JOIN routes r ON m.route_id = r.id
WHERE m.event = 'arrival'
GROUP BY r.id, r.name;
