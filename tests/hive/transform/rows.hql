CREATE TABLE sales (shop STRING, amount INT, tags ARRAY<STRING>);
INSERT INTO sales SELECT 'b', 2, array('x', 'y') UNION ALL SELECT 'a', 5, array('z');
INSERT INTO sales SELECT 'b', CAST(NULL AS INT), array('');

-- With no AS, the first field is the key and all the rest the value. Nested values go in as JSON.
SELECT * FROM (SELECT TRANSFORM(*) USING 'cat' FROM sales) t ORDER BY key, value;
SELECT * FROM (SELECT TRANSFORM(shop, amount) USING 'cat' AS (shop INT, amount DOUBLE, extra STRING) FROM sales) t ORDER BY amount;
SELECT * FROM (SELECT TRANSFORM(shop, amount) USING "sed 's/\t/ and /'" AS line FROM sales) t ORDER BY line;
SELECT * FROM (
  SELECT TRANSFORM(amount, tags) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' COLLECTION ITEMS TERMINATED BY '+' NULL DEFINED AS 'none'
  USING 'cat' AS (amount STRING, tags ARRAY<STRING>) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' COLLECTION ITEMS TERMINATED BY '+'
  FROM sales) t ORDER BY amount;

-- Settings reach the script as variables, and no rows start no script.
SET shop.region=west;
SELECT TRANSFORM('echo $shop_region') USING 'sh' AS region;
SELECT TRANSFORM(shop) USING 'echo started' AS line FROM sales WHERE amount > 100;

-- Each script sees whole keys, in order.
SET mapred.reduce.tasks=3;
FROM (
  FROM (FROM sales MAP shop, coalesce(amount, 1) USING 'cat' AS shop, amount CLUSTER BY shop) mapped
  REDUCE shop, amount USING 'perl ${system:user.dir}/data/totals.pl' AS shop STRING, total INT
) reduced SELECT * ORDER BY shop;
