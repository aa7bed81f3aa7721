-- skep hive -f examples/overdue-loans/loans.hql --hiveconf skep.interpreter.python=python2.7

CREATE DATABASE IF NOT EXISTS library;
DROP TABLE IF EXISTS library.loan_status;
CREATE TEMPORARY TABLE loans (due STRING, returned STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t';
LOAD DATA LOCAL INPATH 'examples/overdue-loans/loans.txt' INTO TABLE loans;

ADD FILE examples/overdue-loans/overdue.py;
CREATE TABLE library.loan_status AS
SELECT TRANSFORM(due, returned) USING 'overdue.py' AS due, returned, status FROM loans;

SELECT * FROM library.loan_status;
