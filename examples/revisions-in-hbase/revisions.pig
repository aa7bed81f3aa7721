-- The page and the revision of each edit in a period, from the table that index.hql fills.

REGISTER ./long-at.jar;
DEFINE page LongAt('0');
DEFINE revision LongAt('8');

in = LOAD 'hbase://Edits'
    USING org.apache.pig.backend.hadoop.hbase.HBaseStorage('byTime:ids', '-loadKey true -caster HBaseBinaryConverter')
    AS (millis: long, ids: bytearray);
in_period = FILTER in BY (long)'$FIRST' <= millis AND (long)'$LAST' >= millis;
edits = FOREACH in_period GENERATE page(ids), revision(ids);
DUMP edits;
