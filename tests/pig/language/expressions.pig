o = LOAD 'data/orders.tsv' AS (id:int, name:chararray, land:chararray, price:double, count:int);
r = FOREACH o GENERATE id / 4, -id % 4, id * 2147483647, price / count, count / (id - 1), (int)price AS whole, (float)price / 3,
    (chararray)price AS text, (long)'1e3', (int)'12.9', (boolean)id AS truth, 7BI / 2BI, 1.10BD * 3, 1BD / 3BD, 0.5BD - 0.50BD, (bigdecimal)price AS big;
DESCRIBE r;
DUMP r;
r = FOREACH o GENERATE (price > 7 ? 'high' : 'low'), (count IS NULL ? 0 : price) AS p,
    (CASE land WHEN 'nl' THEN 1 WHEN 'de' THEN 2L ELSE 0 END), (CASE WHEN count > 2 THEN name WHEN id > 1 THEN 'late' END),
    (id > 3 ? (id, name) : (0, 'none')) AS t, (name MATCHES '[A-C].' OR count IN (3, 4) ? 1 : 0), (NOT land == 'nl' AND id > 1 ? 1 : 0);
DUMP r;
u = LOAD 'data/orders.tsv' AS (id, name, land, price, count);
r = FOREACH u GENERATE id + 1, id + price, price * 2L, -count, count % 2, (price > count ? 'y' : 'n'), (price == 7 ? 'y' : 'n'),
    id AS number:long, (id, land) AS pair:(a:double, b:chararray);
DESCRIBE r;
DUMP r;
n = LOAD 'data/nested.tsv' AS (id:int, t:(s:chararray, i:int), b:{r:(k:chararray, v:int)}, m:map[int]);
r = FOREACH n GENERATE t.i + 1, t.(i, s), b.v, m#'k', (t == ('a', 1) ? 1 : 0), (tuple(chararray, double))t, (map[chararray])m,
    ['one'#1, 'two'#(2, 2.0)], {(1, 'a'), (2, 'b')}, [CONCAT('k', (chararray)id), id];
DESCRIBE r;
DUMP r;
