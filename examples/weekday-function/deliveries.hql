-- examples/weekday-function/build && TZ=UTC skep hive -f examples/weekday-function/deliveries.hql

ADD JAR dates.jar;
CREATE TEMPORARY FUNCTION day_name AS 'DayName';
CREATE TEMPORARY FUNCTION epoch_millis AS 'EpochMillis';

CREATE TEMPORARY TABLE deliveries (id INT, due STRING, arrived STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t';
LOAD DATA LOCAL INPATH 'examples/weekday-function/deliveries.txt' INTO TABLE deliveries;

SELECT id, day_name(due), epoch_millis(arrived) FROM deliveries;
SELECT day_name(due) AS weekday, count(*) FROM deliveries WHERE due IS NOT NULL GROUP BY day_name(due) ORDER BY weekday;
