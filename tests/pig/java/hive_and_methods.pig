o = LOAD 'data/orders.tsv' AS (id:int, name:chararray, land:chararray, price:double, count:int);
o = FILTER o BY name IS NOT NULL;
r = FOREACH o GENERATE INVOKE(name)concat('!'), INVOKE&java.lang.Integer.toHexString(id * 7), INVOKE&Math.max(id, 3);
DESCRIBE r;
DUMP r;
DEFINE shout HiveUDF('org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper');
r = FOREACH o GENERATE shout(name), TOMAP(land, id);
DUMP r;
