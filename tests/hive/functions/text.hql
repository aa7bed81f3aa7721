create table texts (id int, s string, part string, n int) row format delimited fields terminated by '\t';
load data local inpath 'data/texts.tsv' into table texts;

select id, length(s), octet_length(s), char_length(s), upper(s), lower(s), initcap(s), reverse(s), ascii(s), quote(s) from texts;
select id, substr(s, n), substr(s, n, 3), substr(s, 2, n), substr(s, -20), substring_index(s, part, n) from texts;
select id, concat('[', trim(s), '|', ltrim(s), '|', rtrim(s), ']'), trim(s, 'a.H中'), ltrim(s, part), rtrim(s, 'dn%ö') from texts;
select id, instr(s, part), instr(s, part, n), instr(s, part, 1, 2), instr(s, part, -1), locate(part, s), locate(part, s, n) from texts;
select id, replace(s, part, '<>'), translate(s, 'aoüa文', '0ö'), levenshtein(s, 'Hallo Welt'), soundex(s), find_in_set(part, 'x,,o,ü') from texts;
select id, lpad(s, 8, 'é-'), rpad(s, 15, part), repeat(part, n), concat('[', space(n), ']'), elt(n, s, part, 1.50) from texts;
select id, concat(s, part), s || id, concat_ws(part, s, 'x', array(s, 'y')), concat_ws('-', s, part), field(part, 'o', 1, s, 'ü') from texts;

select substr('😀ab', 2), substr('😀ab', 1, 2), length('😀'), lpad('😀', 3, 'x'), instr('😀ab', 'a'), locate('a', '😀ab'), reverse('a😀b');
select substr(12345, 2, 2), substr(date '2020-01-02', 1, 4), substr('abc', 3000000000), hex(substr(unhex('00FF10'), 2, 1));
select upper('ß'), lower('ΟΔΟΣ'), initcap('ßa éB-cD'), chr(65), chr(321), chr(-1), chr(65.7), hex(chr(200)), chr('66');
select soundex('Ashcraft'), soundex('Tymczak'), soundex('Pfister'), soundex('1a2b'), soundex('é');
select concat('a', 1, true, 1.50, 2.5d, date '2020-01-01'), concat(), substring_index('a::b::c', '::', -1);
select typeof(concat(cast('a' as char(2)), cast('b' as char(3)))), typeof(concat(cast('a' as char(2)), cast('b' as varchar(3)))),
  typeof(concat(cast('a' as char(200)), cast('b' as char(200)))),  typeof(upper(cast('a' as varchar(3))));
select concat_ws('|', array(cast('a' as char(3)), null), cast('b' as varchar(3)), 'c'), concat_ws(',', array(), 'a');
select greatest(1, '2'), greatest(1, 2.5, -3), least(date '2020-01-01', '2019-01-01'), least('b', 'a', 'c'), greatest(1, null);
select id, greatest(id, n, 3), least(s, part) from texts;
select sentences('Hello there! How are you? It\'s 3.14, Mr. Smith. don\'t e-mail U.S.A. now_x. $5 10% a&b 1,000.5 "Quoted." Next line. lower');
select sentences(''), sentences('a.  b. 1. (C) d!e?f.G 中文かなカナ a1b 1a.b a--b');
