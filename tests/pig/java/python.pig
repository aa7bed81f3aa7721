REGISTER 'data/functions.py' USING jython AS own;
REGISTER 'data/streamed.py' USING streaming_python AS streamed;
o = LOAD 'data/orders.tsv' AS (id:int, name:chararray, land:chararray, price:double);
r = FOREACH o GENERATE own.words(name), own.doubled(id), own.doubled(price), FLATTEN(streamed.pair(name, id));
DESCRIBE r;
DUMP r;
r = FOREACH (GROUP o BY land) GENERATE group, own.summary(o.id)#'most';
DUMP r;
