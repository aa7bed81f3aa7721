CREATE TABLE combs (id INT, kind STRING);
INSERT INTO combs VALUES (1, 'brood'), (2, 'honey'), (3, 'honey');

PREPARE counted FROM SELECT count(*) FROM combs WHERE id > ? AND kind = ?;
EXECUTE counted USING 1, 'honey';
EXECUTE counted USING 0, 'brood';

CREATE TABLE ids (id INT);
FROM combs INSERT INTO ids SELECT id + 10 SELECT kind WHERE id = 2;
FROM combs SELECT id SELECT kind WHERE id = 1;

CREATE VIEW clash AS SELECT kind AS `_c1`, 'x' FROM combs;
DESCRIBE clash;
SET hive.cli.print.header=true;
SELECT 1 `_c3`, 2 `_c3_1`, 3 `_c3_1_1`, 4, 5 a, 6 a, 7 a;
VALUES (1, 2 b), (3, 4);
WITH c (a) AS (SELECT 1 x, 2 a) SELECT * FROM c;
SET hive.autogen.columnalias.prefix.includefuncname=true;
SELECT upper(combs.kind), id + 1, concat(kind, ' and more words'), if(id > 1, 'a', 'b') FROM combs LIMIT 1;
SET hive.cli.print.header=false;
SELECT get_sql_schema('select id, array(kind) kinds from combs');
SELECT `case`(2, 1, 'a', 2, 'b'), `when`(false, 1, 0), `in`(1, 2, 1), `between`(true, 1, 0, 2);

SET TIME ZONE Asia/Tokyo;
SELECT from_unixtime(0);
SET TIME ZONE LOCAL;
SELECT from_unixtime(0);
SET hive.exec.parallel.thread.number;

SET hive.fetch.output.serde=org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe;
SELECT 1, NULL, array('a', NULL), 1.50;
SET hive.fetch.output.serde=org.apache.hadoop.hive.serde2.JsonSerDe;
SELECT id, array(kind) FROM combs LIMIT 1;
