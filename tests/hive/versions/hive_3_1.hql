-- Recorded on Hive 3.1.
-- test: args --hiveconf skep.hive.version=3.1
-- test: timezone America/Los_Angeles
source data/changes.hql;
