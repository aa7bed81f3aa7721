-- The revisions of one period, from a log whose fields have no declared types.
--   skep pig -param_file examples/revisions-in-period/march.params examples/revisions-in-period/revisions.pig

DEFINE ISOToUnix org.apache.pig.piggybank.evaluation.datetime.convert.ISOToUnix();

log = LOAD 'examples/revisions-in-period/revisions.txt' USING PigStorage(' ') AS (ts, article, revision);
in_period = FILTER log BY ts >= ISOToUnix('$STARTDATE') AND ts < ISOToUnix('$ENDDATE');
pairs = FOREACH in_period GENERATE $1, $2;
DUMP pairs;
