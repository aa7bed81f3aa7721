create table texts (id int, s string, part string, n int) row format delimited fields terminated by '\t';
load data local inpath 'data/texts.tsv' into table texts;

select id, s like '%o%', s like 'H%d', s like '_____', s like '%100\\%', s like '%a%a%a%', s like '', s like '__ü%', s like concat('%', part, '%') from texts;
select id, s like any ('H%', '%n'), s like all ('%a%', '%n'), s not like '%l%' from texts;
select id, s rlike '^[A-Z]', s rlike '\\w+$', s regexp part, s rlike '', s rlike '(?i)KÖLN|world', s rlike '(a)\\1' from texts;
select id, regexp_extract(s, '(\\w+)\\W+(\\w+)', 2), regexp_extract(s, '(z)?[a-z]+'), regexp_extract(s, '(?<=\\.).', 0) from texts;
select id, regexp_replace(s, '\\s+', '_'), regexp_replace(s, '(\\w)(\\w)', '$2$1'), regexp_replace(s, 'x*', '-'), regexp_replace(s, part, '\\$') from texts;
select id, split(s, part), split(s, '[ ,]+'), split(s, '\\.')[1], size(split(s, ' ')) from texts;
select id, str_to_map(s), str_to_map(s, ' ', part) from texts;
select str_to_map('a:1,b,,c:2:3,a:4,'), str_to_map('x=1&y=2', '&', '=')['y'], str_to_map('a|1;b|2', ';', '\\|'), str_to_map(',,');
select 'abc' like any ('a%', null), 'abc' like all ('x%', null), 'abc' not like any ('x%', '%y');
