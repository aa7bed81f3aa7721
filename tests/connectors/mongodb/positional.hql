ADD JAR hive-mongo-0.0.1-jar-with-dependencies.jar;

CREATE EXTERNAL TABLE by_position (id STRING, n INT, small TINYINT, whole INT, price STRING, paid BOOLEAN, placed STRING, address STRING, dotted STRING)
STORED BY 'org.yong3.hive.mongo.MongoStorageHandler'
WITH SERDEPROPERTIES ('mongo.column.mapping' = 'id,count,count,price,price,paid,placedAt,address,address.floor')
TBLPROPERTIES ('mongo.host' = '127.0.0.1', 'mongo.port' = '${port}', 'mongo.db' = 'shop', 'mongo.collection' = 'orders');
SELECT * FROM by_position;

-- A row replaces the document with its _id, the last one winning, and OVERWRITE clears nothing.
CREATE EXTERNAL TABLE stock (id INT, name STRING, total BIGINT, share FLOAT, since DATE)
STORED BY 'org.yong3.hive.mongo.MongoStorageHandler'
WITH SERDEPROPERTIES ('mongo.column.mapping' = '_id, name,total,share,since')
TBLPROPERTIES ('mongo.host' = '127.0.0.1', 'mongo.port' = '${port}', 'mongo.db' = 'shop', 'mongo.collection' = 'stock');
INSERT INTO stock VALUES (1, 'wax', 5, 0.5, '2024-05-01'), (2, 'comb', 6, 1, NULL);
INSERT OVERWRITE TABLE stock VALUES (2, 'frame', 7, 1, NULL), (2, '$name', NULL, NULL, NULL);
SELECT * FROM stock;
