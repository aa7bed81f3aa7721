REGISTER mongo-hadoop-pig.jar;
SET udf.import.list 'com.mongodb.hadoop.pig';

orders = LOAD '$shop.orders' USING MongoLoader(
    'id: chararray, count: int, price: long, placedAt: datetime, address: (floor: int), lines: {(item: chararray)}, sizes: map[int], tags', 'id');
DUMP orders;

documents = LOAD '$shop.orders' USING com.mongodb.hadoop.pig.MongoLoader();
natural = FOREACH documents GENERATE $0#'_id', $0#'placedAt', (int)$0#'sizes'#'m' + 1;
first = LIMIT natural 1;
DUMP first;

dumped = LOAD 'orders.bson' USING BSONLoader('id', 'id, price: double');
DUMP dumped;

rows = FOREACH (LIMIT orders 1) GENERATE id, tags AS raw, placedAt, address, lines, sizes;
STORE rows INTO '$shop.inserted' USING MongoInsertStorage('id');
STORE dumped INTO 'prices_dump' USING BSONStorage('id');

spread = FOREACH rows GENERATE id, sizes;
STORE spread INTO '$shop.spread' USING MongoStorage('update [id]', '{id: 1, s: -1}, {unique: true}');

-- The map is a value to look for, and no operator.
changes = FOREACH rows GENERATE id, lines, TOMAP('\$ne', 'x') AS sly;
STORE changes INTO '$shop.inserted' USING MongoUpdateStorage(
    '{_id: "\$key"}', '{\$set: {items: "\$items"}, \$inc: {"sizes.s": 10}}', 'key: chararray, items: {(item: chararray)}, sly: map[]', 'item');
STORE changes INTO '$shop.inserted' USING MongoUpdateStorage('{raw: "\$sly"}', '{\$set: {hit: true}}', '', '', '{upsert: false}');
STORE dumped INTO '$shop.upserted' USING MongoUpdateStorage('{_id: 1}', '{\$push: {prices: "\$price"}}');

boxed = FOREACH rows GENERATE udf.ToObjectId(id) AS id, udf.ObjectIdToSeconds(id) AS made, udf.ToBinary('ab') AS raw, udf.GenMinKey() AS least,
    udf.ToDBRef(TOMAP('\$ref', 'orders', '\$id', id)) AS source;
STORE boxed INTO '$shop.boxed' USING MongoInsertStorage();
