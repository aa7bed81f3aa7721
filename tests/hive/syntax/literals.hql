-- Literals, their escapes, and calls with a syntax of their own.
select 'a' 'b', 'it''s', "say \"hi\"", 'it\'s', "a;b", 'x\;y', '--', '/* kept */', '\%\_\q';
select hex('\001'), hex('\177'), hex('\377'), hex('\01'), hex('\u00e9'), hex('\ud83d\ude00'), hex('\Z\b\0\t\r\n');
select 1Y, 2S, 3L, 1.50BD, 1.5D, 1.5F, 1e2, 1.E-1, 007;
select _UTF-8 0xC3A9, _ISO-8859-1 0xE9;
select date '2024-02-28' + interval '1' day, timestamp '2024-01-31 10:00:00' - interval '1-1' year to month, 2 hours;
select interval '1 2:3:4.5' day to second, timestamp '2024-01-01 00:00:00' + interval (1 + 1) minutes;
select trim(leading 'x' from 'xax'), trim(trailing from ' a '), trim('x' from 'xax');
select extract(year from date '2024-03-09'), extract(week from date '2024-03-09'), floor(timestamp '2024-03-09 10:20:30' to hour);
select cast(1 as real), cast(1 as double precision), cast(1.55 as numeric(3, 1)), cast(1.5 as dec), cast('2' as integer);
