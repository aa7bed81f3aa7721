-- Hadoop wrote these pairs of a Text and a LongWritable, in compressed blocks.
pairs = LOAD 'data/pairs.seq' USING org.apache.pig.piggybank.storage.SequenceFileLoader() AS (word:chararray, count:long);
frequent = FILTER pairs BY count > 1;
DUMP frequent;
