-- A spreadsheet's export gives Hive's rows, and then a summary of what went wrong.
create external table sales (id int, item string, price decimal(5,2), sold date) row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by ':' location '${system:user.dir}/data/export';
select * from sales;
