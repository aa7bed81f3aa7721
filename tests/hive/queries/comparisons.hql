SET hive.strict.checks.type.safety=false;
CREATE TABLE readings (big BIGINT, word STRING, ratio FLOAT, code CHAR(4), taken DATE);
INSERT INTO readings VALUES (9007199254740993, '1.0', 1.1, 'ab', '2024-02-29');

-- A constant is read in the type of the column; two columns meet as doubles.
SELECT big = '9007199254740992', big + 0 = '9007199254740992', word = 1, word = '1', ratio = 1.1, code = 'ab  ', code = word FROM readings;
SELECT taken = '2024-02-29 10:00:00', taken > 'soon', taken BETWEEN '2024-02-01' AND '2024-03-01' FROM readings;
SELECT word IN (1, 2), word IN ('2', NULL), big NOT IN (1, 2), (word, code) IN (('1.0', 'ab'), ('2', 'cd')) FROM readings;
SELECT CASE word WHEN 1 THEN 'one' END, if(big > 0, 1, 2.5), coalesce(NULL, 7, word), nullif(word, '1.0'), NULL <=> NULL FROM readings;
SELECT 1.0, 1.50, 1e3, 2147483648 + 1, 2147483647 + 1, 9223372036854775808, 100.00BD;

SET hive.cli.print.header=true;
SELECT big, r.word, ratio > 1, code AS label, r.* FROM readings r;
