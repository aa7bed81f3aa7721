#!/bin/bash
DAY=$(date +%F)
sqoop import --table orders --target-dir "landing/$DAY"
pig -p DAY="$DAY" etl/clean.pig
hive -e "LOAD DATA INPATH 'cleaned/$DAY' INTO TABLE shop.orders PARTITION (day = '$DAY');
         SELECT max(amuont) FROM shop.orders"
