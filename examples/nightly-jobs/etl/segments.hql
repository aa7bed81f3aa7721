ADD JAR lib/segments.jar;
CREATE TEMPORARY FUNCTION segment AS 'com.example.Segment';
SELECT segment(total), count(*) FROM shop.takings GROUP BY segment(total);
