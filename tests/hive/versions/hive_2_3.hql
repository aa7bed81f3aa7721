-- Recorded on Hive 2.3.
-- test: args --hiveconf skep.hive.version=2.3
-- test: timezone America/Los_Angeles
source data/changes.hql;
select mask_hash('a,b,,a');
