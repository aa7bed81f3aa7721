-- Line ends, skipped lines, compression and character sets.
create external table endings (id int, name string) row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by ':' location '${system:user.dir}/data/endings';
select * from endings;
select count(*) from endings;
select name, block__offset__inside__file from endings where block__offset__inside__file > 4 and id < 5;

create external table skips (id int) location '${system:user.dir}/data/skips'
tblproperties ('skip.header.line.count'='2', 'skip.footer.line.count'='1');
select id, regexp_extract(input__file__name, '[^/]*$', 0) from skips order by id;

create external table packed (id int) location '${system:user.dir}/data/packed';
select * from packed order by id;

create external table latin (a string, b string) row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by ':' location '${system:user.dir}/data/latin';
select hex(a), hex(b) from latin;
alter table latin set serdeproperties ('serialization.encoding'='ISO-8859-1');
select a, hex(b) from latin;
alter table latin set serdeproperties ('serialization.encoding'='windows-1252');
select * from latin;
create external table japanese (a string, b array<string>) row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by ':' location '${system:user.dir}/data/japanese'
tblproperties ('serialization.encoding'='Shift_JIS');
select * from japanese;

set textinputformat.record.delimiter=##;
create external table records (id int, text string) row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by ':' location '${system:user.dir}/data/records';
select id, length(text) from records;
