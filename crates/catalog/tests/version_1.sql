-- A catalog as format version 1 stores it. Every later release must open it, so this file never changes.
PRAGMA application_id = 1936418160;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
CREATE TABLE databases (
  name TEXT PRIMARY KEY,
  definition TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE tables (
  id INTEGER PRIMARY KEY,
  database TEXT NOT NULL REFERENCES databases,
  name TEXT NOT NULL,
  definition TEXT NOT NULL,
  UNIQUE (database, name)
);
CREATE INDEX tables_by_kind ON tables (definition ->> 'kind');

CREATE TABLE layouts (
  id INTEGER PRIMARY KEY,
  table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
  definition TEXT NOT NULL
);
CREATE INDEX layouts_by_table ON layouts (table_id);

CREATE TABLE partitions (
  table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
  key_values TEXT NOT NULL,
  layout_id INTEGER NOT NULL,
  location TEXT NOT NULL,
  created INTEGER NOT NULL,
  properties TEXT NOT NULL,
  PRIMARY KEY (table_id, key_values)
) WITHOUT ROWID;

CREATE TABLE column_statistics (
  table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
  key_values TEXT NOT NULL,
  column_name TEXT NOT NULL,
  definition TEXT NOT NULL,
  PRIMARY KEY (table_id, key_values, column_name)
) WITHOUT ROWID;

CREATE TABLE functions (
  database TEXT NOT NULL REFERENCES databases ON DELETE CASCADE,
  name TEXT NOT NULL,
  definition TEXT NOT NULL,
  PRIMARY KEY (database, name)
) WITHOUT ROWID;

CREATE TABLE commits (name TEXT PRIMARY KEY) WITHOUT ROWID;

INSERT INTO databases VALUES
  ('default', '{"comment":"Default Hive database","owner":{"kind":"ROLE","name":"public"}}'),
  ('shop', '{"comment":null,"location":"file:/w/shop.db","managed_location":"file:/m","owner":{"kind":"USER","name":"etl"},"properties":{"a":"b"}}');

INSERT INTO tables VALUES
  (1, 'shop', 'sales', '{
    "kind":"EXTERNAL_TABLE","owner":{"kind":"USER","name":"etl"},"created":1700000000,
    "columns":[{"name":"id","type":"bigint","comment":"the key"},{"name":"items","type":"map<string,struct<Price:decimal(7,2)>>"}],
    "partition_keys":[{"name":"day","type":"date"}],
    "location":"file:/data/sales",
    "storage":{"input_format":"in","output_format":"out","serde":"serde","serde_properties":{"field.delim":"\u0001"},
      "buckets":{"count":4,"columns":["id"],"sorted_by":[{"name":"id","descending":true}]},
      "skew":{"columns":["id"],"values":[["7"]],"as_directories":false}},
    "view":null,
    "constraints":[
      {"name":"pk","kind":"PRIMARY KEY","columns":["id"],"enable":false,"validate":false,"rely":true},
      {"name":"uk","kind":"UNIQUE","columns":["id"],"enable":false,"validate":false,"rely":false},
      {"name":"nn","kind":"NOT NULL","columns":["id"],"enable":true,"validate":false,"rely":true},
      {"name":"fk","kind":"FOREIGN KEY","parent_database":"shop","parent_table":"orders","parent_columns":["n"],"columns":["id"],"enable":false,"validate":false,"rely":false},
      {"name":"dc","kind":"DEFAULT","expression":"1L","columns":["id"],"enable":true,"validate":false,"rely":true},
      {"name":"ck","kind":"CHECK","expression":"`id` > 0","columns":[],"enable":true,"validate":false,"rely":true}],
    "properties":{"EXTERNAL":"TRUE"}}'),
  (2, 'shop', 'totals', '{"kind":"MATERIALIZED_VIEW","columns":[{"name":"n","type":"bigint"}],
    "view":{"original_text":"select count(*) n from sales","text":"select count(*) `n` from `shop`.`sales`","database":"shop","rewrite_enabled":true,"sources":["shop.sales"]}}'),
  (3, 'shop', 'orders', '{"kind":"MANAGED_TABLE"}'),
  (4, 'shop', 'recent', '{"kind":"VIRTUAL_VIEW"}');

INSERT INTO layouts VALUES (1, 1, '{"columns":[{"name":"id","type":"int"}],"storage":{"serde":"older"}}');
INSERT INTO partitions VALUES (1, '["2024-01-31"]', 1, 'file:/data/sales/day=2024-01-31', 1700000001, '{"numRows":"3"}');
INSERT INTO column_statistics VALUES (1, '["2024-01-31"]', 'id',
  '{"min":"1","max":"9","nulls":0,"distinct":3,"average_length":1.5,"max_length":2,"trues":4,"falses":5}');
INSERT INTO functions VALUES ('shop', 'tax',
  '{"class":"a.Tax","resources":[{"kind":"JAR","uri":"file:/a.jar"},{"kind":"FILE","uri":"file:/b"},{"kind":"ARCHIVE","uri":"file:/c.zip"}]}');
