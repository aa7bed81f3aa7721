create table bags (id int, a array<int>, w array<string>, m map<string,int>, p array<struct<x:int,y:string>>)
  row format delimited fields terminated by '|' collection items terminated by ',' map keys terminated by ':';
load data local inpath 'data/bags.txt' into table bags;

select id, size(a), a[0], a[id], a[-1], size(m), m['b'], m[concat(w[0], '')], map_keys(m), map_values(m), p.y, p[0].x from bags;
select id, array_contains(a, id), array_min(array(a[0], a[1], a[2])), array_max(array(w[0], w[2])), array_join(w, '-'), array_join(a, '-', '?'), sort_array(a), sort_array(w) from bags;
select id, array_distinct(a), array_remove(a, 3), array_slice(a, 1, 2), array_union(a, array(7, 3)), array_intersect(a, array(3, 1)), array_except(a, array(3))
from (select id, if(a is null, null, array(a[0], a[1], a[2], a[3])) as a from bags) t;
select id, sort_array_by(p, 'y'), sort_array_by(p, 'x', 'y', 'desc') from bags;
select id, array(id, a[0], 2.5), map(w[0], id, 'b', 0), struct(id, w), named_struct('Id', id, 'rest', struct(m)).rest.col1 from bags;
select array(), map(), array(null), array(1, 'a'), map('b', 1, 'a', 2, 'b', 3), map(null, 1), typeof(array(1, 2.5)), size(null), array(array(1), array(2, 3))[1][1];
select create_union(1, 1, 'a'), extract_union(create_union(1, 1, 'a')), extract_union(create_union(1, 1, 'a'), 1), extract_union(array(create_union(0, 1, 'a')));

select id, e from bags lateral view explode(a) t as e;
select id, k, v from bags lateral view outer explode(m) t as k, v;
select id, t.* from bags lateral view posexplode(w) t;
select id, t.* from bags lateral view inline(p) t;
select stack(2, -id, upper(w[0]), 10 * id) from bags where id < 3;
select replicate_rows(cast(id - 1 as bigint), w) from bags where id < 4;
select sort_array(array(map('b', 1, 'c', 1), map('z', 1), map('d', 1, 'a', 2)));
