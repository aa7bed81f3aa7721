-- Recorded on Hive 1.2.
-- test: args --hiveconf skep.hive.version=1.2
-- test: timezone America/Los_Angeles
source data/changes.hql;
