create table documents (j string);
load data local inpath 'data/documents.txt' into table documents;

select get_json_object(j, '$') from documents;
select get_json_object(j, '$.a.b'), get_json_object(j, '$.a.b[1]'), get_json_object(j, '$.a.b[*][0]'), get_json_object(j, '$.a.b[2].c'), get_json_object(j, '$.a.b c') from documents;
select get_json_object(j, '$.s'), get_json_object(j, '$.n'), get_json_object(j, '$[*].s'), get_json_object(j, '$.[2]'), get_json_object(j, '$[0].s'), get_json_object(j, 's') from documents;
select get_json_object(j, '$.list.k'), get_json_object(j, '$.list[*].v'), get_json_object(j, '$.list.v[2]'), get_json_object(j, '$.list.j'), get_json_object(j, '$.list[*]'), get_json_object(j, '$.list.') from documents;
select json_tuple(j, 'a', 's', 't', 'n') from documents;
select json_read('{"A":"1","b":[1.7,"x",null],"c":{"1":true},"d":"2020-01-02","e":1.5}', 'struct<a:int,b:array<string>,c:map<int,boolean>,d:date,e:int,f:double>'), json_read(' ', 'array<int>');

select xpath('<a><b id="1">x</b><b id="2">y<c/>z</b><!--n--></a>', '//b/text()'), xpath('<a><b id="1"/><b id="2"/></a>', '//@id'), xpath('<a><b>1</b></a>', 'a/b');
select xpath_string('<a><b>x<c>y</c></b><b>z</b></a>', 'a/b'), xpath_string('<a xmlns="u" xmlns:p="v"><p:b>1</p:b></a>', '/a/b'), xpath_string('<p:a xmlns:p="v">1</p:a>', '/p:a'), xpath_string('<a/>', 'bad('), xpath_string('', 'a');
select xpath_int('<a><b>2</b><b>3.9</b></a>', 'sum(a/b)'), xpath_double('<a>x</a>', 'a'), xpath_long('<a>x</a>', 'a'), xpath_short('<a>70000</a>', 'a'), xpath_float('<a>1</a>', 'a div 3'), xpath_boolean('<a><b>1</b></a>', 'a/b = 1');

select parse_url_tuple(u, 'PROTOCOL', 'AUTHORITY', 'USERINFO', 'HOST', 'PATH', 'QUERY', 'FILE', 'REF', 'QUERY:y', 'host')
from (select explode(array('http://u:p@Host.com:80/a/../b?xy=1&y=2%20#r?s', 'HTTPS://h', 'ftp://h?y', 'foo://h/p', 'http://h:x/', 'mailto:a@b',
  'file:/a/b', 'file:///a/b', ' url:https://h/a b ', 'http://a@b@c/', 'http://[::1]:8/', 'h/p', '', null)) as u) t;
select parse_url('http://h/p?k=1&k2=2', 'QUERY', 'k2'), parse_url('http://h/p?k=1', 'PATH', 'k'), parse_url('http://h/p?k=1', 'FILE');
