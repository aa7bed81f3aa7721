o = LOAD 'data/orders.tsv' AS (id:int, name:chararray, land:chararray, price:double, count:int);
n = LOAD 'data/nested.tsv' AS (id:int, t:(s:chararray, i:int), b:{r:(k:chararray, v:int)}, m:map[]);

-- Negative zero is less than zero, though GROUP takes them for one key. NaN is both the least and the greatest.
z = FOREACH o GENERATE id, (id > 3 ? -0.0 : 0.0) AS zero, SQRT(price) AS root;
r = FOREACH (GROUP z BY zero) GENERATE group, MIN(z.root), MAX(z.root), (group < 0.0 ? 'below' : 'not');
DUMP r;
r = FOREACH z GENERATE (zero < 0.0 ? 1 : 0);
DUMP r;

-- A key that is a tuple with a null matches nothing.
a = FOREACH o GENERATE (land, count) AS k, id;
b = FOREACH o GENERATE (land, count) AS k;
r = FOREACH (JOIN a BY k, b BY k) GENERATE id;
r = ORDER r BY id;
DUMP r;

-- A null in a dimension is the text 'unknown', also among numbers.
r = FOREACH (CUBE o BY ROLLUP(name, count)) GENERATE SUM(cube.id) * 10 + (group.count IS NULL ? 0 : 1) AS ids, group;
r = ORDER r BY ids;
DUMP r;

-- Of equal tuples, LIMIT and TOP keep those that Pig's heap keeps.
ties = FOREACH (LIMIT o 1) GENERATE {(1, 'a'), (2, 'b'), (1, 'c'), (1, 'd'), (2, 'e'), (1, 'f')} AS b:{(k:int, v:chararray)};
r = FOREACH ties {
    rising = ORDER b BY k;
    least = LIMIT rising 3;
    falling = ORDER b BY k DESC;
    most = LIMIT falling 1;
    GENERATE least, most, TOP(4, 0, b);
};
DUMP r;

r = FOREACH n GENERATE id, FLATTEN(m);
DESCRIBE r;
DUMP r;
r = FOREACH (GROUP o ALL) {
    sorted = ORDER o BY id;
    words = FOREACH sorted GENERATE id, FLATTEN(TOKENIZE(name));
    GENERATE words;
};
DUMP r;
r = FOREACH o GENERATE (CASE id WHEN 1 THEN 'first' WHEN 1 THEN 'last' END), (CASE WHEN id > 0 THEN 'first' WHEN id > 1 THEN 'last' END);
DUMP r;

-- With no types to cast to, a flattened tuple keeps its own length.
r = FOREACH o GENERATE id, FLATTEN(STRSPLIT(name, '[dv]|l')) AS (first, second, third);
DUMP r;
