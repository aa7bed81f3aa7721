-- test: unrecorded Hive loses a column in the third query, so the rows are worked out from the rules of its MatchPath
CREATE TABLE weighings (hive STRING, day INT, gain INT);
INSERT INTO weighings VALUES ('a', 1, 5), ('a', 2, 7), ('a', 3, -1), ('a', 4, 2), ('a', 5, 3), ('a', 6, 4),
  ('b', 1, -2), ('b', 2, 1), ('b', 3, -4), ('b', 4, -1), ('c', 1, 9);

SELECT hive, day, days, gain FROM matchpath(ON weighings PARTITION BY hive ORDER BY day
  arg1('UP.up+'), arg2('up'), arg3(gain > 0), arg4('hive as hive, day as day, size(tpath) as days, tpath[0].gain as gain'))
ORDER BY hive, day;
SELECT p.hive, p.day, p.gains FROM matchpath(ON weighings DISTRIBUTE BY hive SORT BY day
  arg1('up.down*'), arg2('up'), arg3(gain > 0), arg4('down'), arg5(gain < 0), arg6('select hive as hive, day as day, tpath.gain as gains')) p
ORDER BY hive, day;
SELECT hive FROM matchpath(ON weighings SORT BY hive, day
  arg1('down.up'), arg2('up'), arg3(gain > 0), arg4('down'), arg5(gain < 0), arg6('tpath[1].hive'))
ORDER BY 1;
SELECT count(*) FROM matchpath(ON (SELECT * FROM weighings WHERE day > 9) w SORT BY day
  arg1('up'), arg2('up'), arg3(gain > 0), arg4('day as day'));
