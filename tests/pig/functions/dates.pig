-- test: timezone Europe/Berlin
t = LOAD 'data/times.tsv' AS (id:int, a:datetime, b:datetime);
r = FOREACH t GENERATE a, b, GetYear(a), GetWeek(a), GetWeekYear(a), GetHour(b), GetMilliSecond(a), ToUnixTime(b), (a > b ? 1 : 0),
    YearsBetween(a, b), MonthsBetween(a, b), MonthsBetween(b, a), WeeksBetween(a, b), DaysBetween(a, b), SecondsBetween(a, b);
DUMP r;
r = FOREACH t GENERATE AddDuration(a, 'P1M'), AddDuration(b, 'P1Y1M1DT1.25S'), SubtractDuration(b, 'P5W'),
    ToString(b, 'EEE d MMM yy, h:mm:ss.SS a Z ZZ'), ToString(b, 'xxxx-\'W\'ww-e DDD k G z ZZZ EEEE MMMM');
DUMP r;
one = LIMIT t 1;
r = FOREACH one GENERATE ToDate(0L), ToDate('2024-W09-4T10.5'), ToDate('2024-060'), ToDate('20240331 0130', 'yyyyMMdd HHmm'),
    ToDate('3/1/99 12:05 am', 'M/d/yy h:mm a', 'Asia/Tokyo'), ToDate('01 Jul 2020 +0100', 'dd MMM yyyy Z'), ToDate('02-29', 'MM-dd'),
    ToDate('Mon 2024-03-06', 'EEE yyyy-MM-dd'), ToDate('2024-10-27 02:30', 'yyyy-MM-dd HH:mm'), ToDate('2024-07-01 PST', 'yyyy-MM-dd z'),
    AddDuration(ToDate('2024-03-30T02:30'), 'P1D'), SPRINTF('%1\$tF %1\$tT', 86400000L);
DUMP r;
DEFINE week org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToWeek();
DEFINE hour org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToHour();
DEFINE days org.apache.pig.piggybank.evaluation.datetime.diff.ISODaysBetween();
DEFINE millis org.apache.pig.piggybank.evaluation.datetime.convert.ISOToUnix();
DEFINE iso org.apache.pig.piggybank.evaluation.datetime.convert.UnixToISO();
DEFINE custom org.apache.pig.piggybank.evaluation.datetime.convert.CustomFormatToISO();
r = FOREACH one GENERATE week('2024-03-01T10:20:30+02:00'), hour('2024-03-01T10:20:30'), days('2024-03-31T12:00', '2024-03-30T12:00'),
    millis('2024-01-01T00:00'), iso(0L), custom('1.7.2024', 'd.M.yyyy');
DUMP r;
same = FOREACH t GENERATE (id == 1 ? ToDate('2020-01-01T01:00+01:00') : ToDate('2020-01-01T00:00Z')) AS time;
r = FOREACH (GROUP same BY time) GENERATE ToUnixTime(group), COUNT(same);
DUMP r;
