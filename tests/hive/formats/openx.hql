-- test: unrecorded OpenX's SerDe is not part of Hive, so the rows follow its documentation
create external table events (id int, full_name string, seen timestamp, tags array<string>, stock map<string,int>)
row format serde 'org.openx.data.jsonserde.JsonSerDe'
with serdeproperties ('ignore.malformed.json'='true', 'dots.in.keys'='true', 'mapping.seen'='ts')
location '${system:user.dir}/data/openx';
select * from events;
