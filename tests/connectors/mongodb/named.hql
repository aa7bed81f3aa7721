SET hivevar:columns=id STRUCT<oid: STRING, bsontype: INT>, count INT, price DECIMAL(5, 2), paid BOOLEAN, placed TIMESTAMP,
  address STRUCT<code: STRING, floor: INT>, tags ARRAY<STRING>, lines ARRAY<STRUCT<item: STRING, count: BIGINT>>, sizes MAP<STRING, INT>;
SET hivevar:mapping={"id": "_id", "placed": "placedAt", "address.code": "address.postCode"};

CREATE EXTERNAL TABLE orders (${columns}) STORED BY '${handler}'
WITH SERDEPROPERTIES ('mongo.columns.mapping' = '${mapping}') TBLPROPERTIES ('mongo.uri' = '${shop}.orders');
SELECT * FROM orders;

-- CREATE TABLE AS, with flat columns at dotted paths.
CREATE TABLE copies STORED BY '${handler}'
WITH SERDEPROPERTIES ('mongo.columns.mapping' = '{id: "order", code: "to.code", floor: "to.floor"}')
TBLPROPERTIES ('mongo.uri' = '${shop}.copies')
AS SELECT id, price, placed, address.code AS code, address.floor AS floor, tags, sizes FROM orders WHERE count IS NOT NULL;
SELECT code, floor FROM copies;

CREATE EXTERNAL TABLE chosen (price DOUBLE) STORED BY '${handler}'
TBLPROPERTIES ('mongo.properties.path' = 'orders.properties', 'mongo.input.query' = '{price: {$lt: 6}}');
SELECT * FROM chosen;
SET mongo.input.sort={price: 1};
SET mongo.input.limit=1;
SELECT * FROM chosen WHERE price > 0;
SELECT count(*) FROM chosen WHERE price > 2;
SET mongo.input.limit=0;

CREATE TABLE dumped (${columns})
ROW FORMAT SERDE 'com.mongodb.hadoop.hive.BSONSerDe' WITH SERDEPROPERTIES ('mongo.columns.mapping' = '${mapping}')
STORED AS INPUTFORMAT 'com.mongodb.hadoop.mapred.BSONFileInputFormat' OUTPUTFORMAT 'com.mongodb.hadoop.hive.output.HiveBSONFileOutputFormat';
LOAD DATA LOCAL INPATH 'orders.bson' INTO TABLE dumped;
SELECT address, lines FROM dumped WHERE count = 7;

-- One statement writes a collection and a dump.
CREATE EXTERNAL TABLE counts_dump (count INT) ROW FORMAT SERDE 'com.mongodb.hadoop.hive.BSONSerDe'
STORED AS INPUTFORMAT 'com.mongodb.hadoop.mapred.BSONFileInputFormat' OUTPUTFORMAT 'com.mongodb.hadoop.hive.output.HiveBSONFileOutputFormat'
LOCATION '${system:user.dir}/counts_dump';
CREATE EXTERNAL TABLE counts (count INT) STORED BY '${handler}' TBLPROPERTIES ('mongo.uri' = '${shop}.counts');
FROM dumped INSERT INTO counts_dump SELECT count INSERT INTO counts SELECT count WHERE count > 7;
