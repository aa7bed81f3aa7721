-- Three metrics as tables. `run` starts a stand-in for the service and gives its address.

add jar /opt/lib/hive-tsdb-handler-all.jar; /* skep has the handler itself, so the jar may be missing */

CREATE EXTERNAL TABLE `tide`(`time` bigint, `value` double, `pier` string) /* a column that is no field is a tag */
STORED BY 'com.baidubce.tsdb.hive.storage.TsdbStorageHandler'
TBLPROPERTIES (
  "tsdb.endpoint" = "${endpoint}", /* the metric has the table's name, and one field, named value */
  "tsdb.access_key" = "example-ak",
  "tsdb.secret_key" = "example-sk"
);
select time, value from tide where time >= 1714525200000 and time <= 1714528800000;

CREATE EXTERNAL TABLE `SurfaceCurrent`(`time` bigint, `east` double, `north` double)
STORED BY 'com.baidubce.tsdb.hive.storage.TsdbStorageHandler'
TBLPROPERTIES (
  "tsdb.metric_name" = "SurfaceCurrent", /* Hive puts names in lower case, and TSDB does not */
  "tsdb.timestamp_name" = "time",
  "tsdb.field_names" = "east,north",
  "tsdb.endpoint" = "${endpoint}",
  "tsdb.access_key" = "example-ak",
  "tsdb.secret_key" = "example-sk"
);
select time, sqrt(pow(east, 2) + pow(north, 2)) as speed from SurfaceCurrent;

CREATE EXTERNAL TABLE `ferry`(`time` bigint, `knots` bigint, `hullId` string)
STORED BY 'com.baidubce.tsdb.hive.storage.TsdbStorageHandler'
TBLPROPERTIES (
  "tsdb.field_names" = "knots",
  "tsdb.tag_keys" = "hullId",
  "tsdb.endpoint" = "${endpoint}",
  "tsdb.access_key" = "example-ak",
  "tsdb.secret_key" = "example-sk"
);

/* For each day of May 2024, the seconds for which one ferry lay still, moved, and had its engine off */
select floor((time - 1714521600000) / 86400000) + 1 as day, count(*) * 10 as still_seconds from ferry
where hullId = 'F1' and time >= 1714521600000 and time < 1717200000000 and knots = 0
group by floor((time - 1714521600000) / 86400000);

select floor((time - 1714521600000) / 86400000) + 1 as day, count(*) * 10 as moving_seconds from ferry
where hullId = 'F1' and time >= 1714521600000 and time < 1717200000000 and knots > 0
group by floor((time - 1714521600000) / 86400000);

select floor((time - 1714521600000) / 86400000) + 1 as day, 86400 - count(*) * 10 as off_seconds from ferry
where hullId = 'F1' and time >= 1714521600000 and time < 1717200000000
group by floor((time - 1714521600000) / 86400000);
