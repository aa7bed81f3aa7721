-- Precedence, and the forms that are written as operators.
select 1 + 2 * 3, 2 * 3 ^ 1, - 2 ^ 3, 1 - -1, 7 div 2 * 2, 7 % 4 + 1, 1 + 2 || 3, 6 & 3 | 8, ~1 + 1, 10 - 3 - 2;
select 1 + null is null, 1 = null is null, not null is null, 1 < 2 is true, null is not false, ! 1 = 2;
select true or false and false, not false and false, 1 in (1) = true, 1 between 0 and 2 and false, 1 < 2 = true;
select 1 == 1, 1 != 1, 1 <> 2, null <=> null, 1 is distinct from null, null is not distinct from null;
select 'ab' like 'a%', 'ab' not like 'a_', 'ab' rlike '^a', 'ab' not regexp 'c', 2 not between 3 and 4, 2 not in (1, 3);
select 'ab' like any ('x%', '%b'), 'ab' like all ('a%', '%c'), (1, 'a') in ((2, 'a'), (1, 'a'));
select array(named_struct('a', array(5, 6)))[0].a[1], map('k', 1)['k'], -array(1, 2)[1];
select case 2 when 1 then 'one' when 2 then 'two' end, case when false then 1 else 2 end + 1;
