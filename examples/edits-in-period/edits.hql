-- Lists the edits of a wiki between two times, reading a space-separated log where it lies.
--
--   skep hive -f examples/edits-in-period/edits.hql -hiveconf from=2024-03-01 -hiveconf until=2024-04-01

CREATE TEMPORARY EXTERNAL TABLE events (
    type     STRING,
    page     BIGINT,
    revision BIGINT,
    title    STRING,
    happened STRING,
    account  STRING
)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ' '
STORED AS TEXTFILE
LOCATION '${system:user.dir}/examples/edits-in-period/log';

-- Times in this layout sort as text.
SELECT page, revision, title
FROM events
WHERE type == 'EDIT' AND happened >= '${hiveconf:from}' AND happened < '${hiveconf:until}';
