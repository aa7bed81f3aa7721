-- Format version 1. Each `definition` is a JSON object, with Hive's own names for types and classes.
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

-- The columns and storage of partitions, which thousands of them have in common.
CREATE TABLE layouts (
  id INTEGER PRIMARY KEY,
  table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
  definition TEXT NOT NULL
);
CREATE INDEX layouts_by_table ON layouts (table_id);

CREATE TABLE partitions (
  table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
  key_values TEXT NOT NULL, -- a JSON array of strings
  layout_id INTEGER NOT NULL,
  location TEXT NOT NULL,
  created INTEGER NOT NULL,
  properties TEXT NOT NULL, -- a JSON object of strings
  PRIMARY KEY (table_id, key_values)
) WITHOUT ROWID;

CREATE TABLE column_statistics (
  table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
  key_values TEXT NOT NULL, -- of the partition, or [] for the table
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

-- The commits of files whose staging folders may not have been cleared yet.
CREATE TABLE commits (name TEXT PRIMARY KEY) WITHOUT ROWID;

INSERT INTO databases VALUES
  ('default', '{"comment":"Default Hive database","owner":{"kind":"ROLE","name":"public"}}');
