-- Written by tests/differential/compare_pig.py --sample.
-- test: timezone America/Los_Angeles
one = LOAD 'data/one.txt' AS (line);
r = FOREACH one GENERATE
    SIZE(-1),
    SIZE(0.49999999999999994),
    SIZE(true),
    DIFF(3, 7),
    KEYSET(TOMAP('-1.5', 1)),
    CubeDimensions('x\\', '.'),
    (long)(int)null,
    (float)65;
DUMP r;
r = FOREACH one GENERATE
    (double)(int)null,
    (biginteger)2147483647,
    (bigdecimal)1,
    (boolean)16777217,
    (chararray)0,
    (int)2L,
    (float)9007199254740993L,
    (double)4294967297L;
DUMP r;
r = FOREACH one GENERATE
    (biginteger)0L,
    (bigdecimal)9007199254740993L,
    (boolean)9007199254740993L,
    (chararray)4294967297L,
    (int)1.15F,
    (long)0.5F,
    (double)-0.0F,
    (biginteger)16777217.0F;
DUMP r;
r = FOREACH one GENERATE
    (bigdecimal)-0.0F,
    (boolean)(float)'Infinity',
    (chararray)(float)null,
    (int)-2.5,
    (long)-0.0,
    (float)1.0e-7,
    (biginteger)(double)'NaN',
    (bigdecimal)3.0e9;
DUMP r;
r = FOREACH one GENERATE
    (boolean)(double)'-Infinity',
    (chararray)-0.5,
    (int)-7BI,
    (long)3BI,
    (float)(biginteger)null,
    (double)0BI,
    (bigdecimal)-7BI,
    (boolean)0BI;
DUMP r;
r = FOREACH one GENERATE
    (chararray)(biginteger)null,
    (int)123456789012345678901234567890.125BD,
    (long)3BD,
    (float)123456789012345678901234567890.125BD,
    (double)2.50BD,
    (biginteger)1.0E-8BD,
    (boolean)(bigdecimal)null,
    (chararray)1.0E-8BD;
DUMP r;
r = FOREACH one GENERATE
    (int)true,
    (long)(boolean)null,
    (float)(boolean)null,
    (double)(boolean)null,
    (biginteger)false,
    (bigdecimal)false,
    (chararray)(boolean)null,
    (int)'-Infinity';
DUMP r;
r = FOREACH one GENERATE
    (long)'2147483648',
    (float)'-0',
    (double)'',
    (biginteger)'-0',
    (bigdecimal)'1.',
    (boolean)'2f',
    (chararray)'12abc',
    (chararray)'İi';
DUMP r;
r = FOREACH one GENERATE
    ToDate('0000-01-01T00:00Z'),
    ToDate(0L),
    ToDate('2020-02-29', 'yyyy-MM-dd', '-0800'),
    ToDate('2021-07-01', 'yyyy-MM-dd', 'EST'),
    ToString(ToDate('1500-03-01T00:00:00Z')),
    ToString(ToDate('1970-01-01T00:00:00Z'), 'yyyy-MM-dd\'T\'HH:mm:ssZ'),
    ToString(ToDate('2021-07-04T15:06:07.089'), 'yyyy'),
    AddDuration(ToDate('2021-03-13T02:30:00'), 'P1M');
DUMP r;
r = FOREACH one GENERATE
    SubtractDuration(ToDate('2021-01-31T23:00:00+05:30'), 'PT36H'),
    ToMilliSeconds(ToDate('2021-01-31T23:00:00+05:30')),
    ToUnixTime(ToDate('2021-03-13T02:30:00')),
    GetYear(ToDate('2021-01-03T00:00:00-08:00')),
    GetMonth(ToDate('1500-03-01T00:00:00Z')),
    GetDay(ToDate('1969-12-31T23:59:59.5Z')),
    GetWeek(ToDate('1970-01-01T00:00:00Z')),
    GetWeekYear((datetime)null);
DUMP r;
r = FOREACH one GENERATE
    GetHour(ToDate('9999-12-31T23:59:59.999Z')),
    GetMinute(ToDate('2021-03-13T02:30:00')),
    GetSecond(ToDate('1970-01-01T00:00:00Z')),
    GetMilliSecond((datetime)null),
    YearsBetween(ToDate('1500-03-01T00:00:00Z'), ToDate('1970-01-01T00:00:00Z')),
    MonthsBetween(ToDate('1969-12-31T23:59:59.5Z'), (datetime)null),
    WeeksBetween((datetime)null, (datetime)null),
    DaysBetween(ToDate('2021-03-13T02:30:00'), ToDate('2021-01-31T23:00:00+05:30'));
DUMP r;
r = FOREACH one GENERATE
    HoursBetween(ToDate('1970-01-01T00:00:00Z'), ToDate('1969-12-31T23:59:59.5Z')),
    MinutesBetween(ToDate('1500-03-01T00:00:00Z'), ToDate('2021-01-31T23:00:00+05:30')),
    SecondsBetween(ToDate('9999-12-31T23:59:59.999Z'), ToDate('1970-01-01T00:00:00Z')),
    MilliSecondsBetween(ToDate('2021-01-31T23:00:00+05:30'), (datetime)null),
    org.apache.pig.piggybank.evaluation.datetime.convert.ISOToUnix('2021-W05-3'),
    org.apache.pig.piggybank.evaluation.datetime.convert.UnixToISO(-1L),
    org.apache.pig.piggybank.evaluation.datetime.convert.CustomFormatToISO((chararray)null, 'yyyy'),
    org.apache.pig.piggybank.evaluation.datetime.diff.ISOYearsBetween(ToString((datetime)null), ToString(ToDate('2021-01-03T00:00:00-08:00')));
DUMP r;
r = FOREACH one GENERATE
    org.apache.pig.piggybank.evaluation.datetime.diff.ISOMonthsBetween(ToString(ToDate('2021-01-31T23:00:00+05:30')), ToString(ToDate('2021-01-31T23:00:00+05:30'))),
    org.apache.pig.piggybank.evaluation.datetime.diff.ISODaysBetween(ToString(ToDate('1969-12-31T23:59:59.5Z')), ToString((datetime)null)),
    org.apache.pig.piggybank.evaluation.datetime.diff.ISOHoursBetween(ToString(ToDate('1500-03-01T00:00:00Z')), ToString(ToDate('2021-01-03T00:00:00-08:00'))),
    org.apache.pig.piggybank.evaluation.datetime.diff.ISOMinutesBetween(ToString((datetime)null), ToString(ToDate('2021-01-03T00:00:00-08:00'))),
    org.apache.pig.piggybank.evaluation.datetime.diff.ISOSecondsBetween(ToString(ToDate('1969-12-31T23:59:59.5Z')), ToString(ToDate('2021-01-31T23:00:00+05:30'))),
    org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToYear(ToString(ToDate('1970-01-01T00:00:00Z'))),
    org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToMonth(ToString(ToDate('2021-03-13T02:30:00'))),
    org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToWeek(ToString((datetime)null));
DUMP r;
r = FOREACH one GENERATE
    org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToDay(ToString(ToDate('1969-12-31T23:59:59.5Z'))),
    org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToHour(ToString(ToDate('2021-01-03T00:00:00-08:00'))),
    org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToMinute(ToString(ToDate('9999-12-31T23:59:59.999Z'))),
    org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToSecond(ToString((datetime)null)),
    org.apache.pig.piggybank.evaluation.datetime.truncate.ISOToDay('2021-2-3'),
    ACOS(-0.5),
    ASIN(0.0),
    ATAN(0.5);
DUMP r;
r = FOREACH one GENERATE
    CBRT(3.0e9),
    CEIL(-0.0),
    COS((double)null),
    COSH(-0.0),
    EXP(1.0e21),
    FLOOR(0.0),
    LOG(-2.5),
    LOG10(0.125);
DUMP r;
r = FOREACH one GENERATE
    SIN(0.5),
    SINH(0.5),
    SQRT(3.0e9),
    TAN(3.0e9),
    TANH(3.0e9),
    ROUND(999.9995),
    SQRT(2147483647),
    ROUND((float)'Infinity');
DUMP r;
r = FOREACH one GENERATE
    ROUND(9007199254740993L),
    ABS(-1),
    ABS(-3L),
    ABS((float)'NaN'),
    ABS(0.49999999999999994),
    ABS((biginteger)null),
    ABS(3BD),
    ROUND_TO(3.0e9, -1);
DUMP r;
r = FOREACH one GENERATE
    ROUND_TO(1.0e-7, 0, 0),
    org.apache.pig.piggybank.evaluation.math.POW(-2.5, -0.0),
    org.apache.pig.piggybank.evaluation.math.ATAN2((double)'NaN', 3.0e9),
    org.apache.pig.piggybank.evaluation.math.HYPOT(-2.5, -0.5),
    org.apache.pig.piggybank.evaluation.math.IEEEremainder((double)'NaN', 999.9995),
    org.apache.pig.piggybank.evaluation.math.EXPM1((double)null),
    org.apache.pig.piggybank.evaluation.math.LOG1P(1.0e-7),
    org.apache.pig.piggybank.evaluation.math.RINT(0.125);
DUMP r;
r = FOREACH one GENERATE
    org.apache.pig.piggybank.evaluation.math.toDegrees((double)'NaN'),
    org.apache.pig.piggybank.evaluation.math.toRadians(3.0e9),
    org.apache.pig.piggybank.evaluation.math.SIGNUM((double)'-Infinity'),
    org.apache.pig.piggybank.evaluation.math.SIGNUM(-2.5F),
    org.apache.pig.piggybank.evaluation.math.MAX((double)null, 1.0e-7),
    org.apache.pig.piggybank.evaluation.math.MIN(65, 16777217),
    org.apache.pig.piggybank.evaluation.math.MIN(1.15F, (float)'NaN'),
    org.apache.pig.piggybank.evaluation.math.ROUND((double)null);
DUMP r;
r = FOREACH one GENERATE
    org.apache.pig.piggybank.evaluation.math.ABS(2L),
    org.apache.pig.piggybank.evaluation.IsInt('-1.99'),
    org.apache.pig.piggybank.evaluation.IsLong('1.'),
    org.apache.pig.piggybank.evaluation.IsFloat('NaN'),
    org.apache.pig.piggybank.evaluation.IsDouble('-9223372036854775809'),
    org.apache.pig.piggybank.evaluation.IsNumeric('1,000'),
    (int)null + 0,
    65 - -1000;
DUMP r;
r = FOREACH one GENERATE
    65 * -1,
    -1000 / 16777217,
    (long)null + 4294967297L,
    4294967297L - 2L,
    2L * 2L,
    9007199254740993L / (long)null,
    3.4e38F + 1.15F,
    1.15F - (float)'Infinity';
DUMP r;
r = FOREACH one GENERATE
    16777217.0F * -0.0F,
    1.15F / 0.1F,
    0.49999999999999994 + (double)null,
    0.125 - -0.0,
    3.0e9 * -0.0,
    0.5 / 1.0e21,
    0BI + -7BI,
    4294967297BI - -123456789012345678901234567890BI;
DUMP r;
r = FOREACH one GENERATE
    4294967297BI * 4294967297BI,
    0BI / 0BI,
    0.00BD + 0BD,
    -0.5BD - 1E+3BD,
    -0.5BD * 1E+3BD,
    0BD / 1.0E-8BD,
    0 % 2,
    4294967297L % 65;
DUMP r;
r = FOREACH one GENERATE
    0BI % 4294967297BI,
    0 + 0.5F,
    9007199254740993L * 1.15F,
    0.5 + 0BD,
    9007199254740993L - 3BI,
    (biginteger)null / 1E+3BD,
    0.5F + 3BI,
    - (int)null;
DUMP r;
r = FOREACH one GENERATE
    - -3L,
    - (float)'Infinity',
    - (double)null,
    - -7BI,
    - 1.0E-8BD,
    (65 == 2L ? 1 : 0),
    (65 < (long)null ? 1 : 0),
    ((long)null == (float)'Infinity' ? 1 : 0);
DUMP r;
r = FOREACH one GENERATE
    (-3L < (float)null ? 1 : 0),
    (1.0e-7 == (double)null ? 1 : 0),
    (-0.0 < -2.5 ? 1 : 0),
    (1.0e-10F == 0.0 ? 1 : 0),
    (-0.0F < 0.125 ? 1 : 0),
    (0BD == 1.0E-8BD ? 1 : 0),
    (0BD < 0.00BD ? 1 : 0),
    (4294967297BI == 3.0e9 ? 1 : 0);
DUMP r;
r = FOREACH one GENERATE
    (0BI < -0.5 ? 1 : 0),
    ('a,b,,a' == 'İi' ? 1 : 0),
    ('aaa' < 'éÜß' ? 1 : 0),
    (ToDate('9999-12-31T23:59:59.999Z') == (datetime)null ? 1 : 0),
    (ToDate('2020-02-29T12:00:00') < ToDate('1969-12-31T23:59:59.5Z') ? 1 : 0),
    ((boolean)null == true ? 1 : 0),
    (-1 IN (1, -1) ? 1 : 0),
    (false AND true ? 1 : 0);
DUMP r;
r = FOREACH one GENERATE
    (true OR NOT false ? 1 : 0),
    (false ? 65 : 0.5),
    (CASE (int)null WHEN 1 THEN 'a' WHEN 7 THEN 'b' END),
    UPPER('aaa'),
    LOWER(' a b '),
    UCFIRST('a😀b'),
    LCFIRST('Ab'),
    TRIM('');
DUMP r;
r = FOREACH one GENERATE
    LTRIM(''),
    RTRIM('ǅx'),
    SIZE('a.b'),
    TOKENIZE(''),
    STRSPLIT('a'),
    STRSPLITTOBAG('a😀b'),
    CONCAT('İi', 'é'),
    INDEXOF('a😀b', 'é');
DUMP r;
r = FOREACH one GENERATE
    LAST_INDEX_OF('a', ''),
    STARTSWITH('中a文', ' '),
    EqualsIgnoreCase('12', 'A'),
    TOKENIZE('éÜß', 'x\\'),
    CONCAT('éÜß', '', '(a)*b'),
    INDEXOF('中a文', '😀', -1),
    SUBSTRING('中a文', -1, 7),
    REGEX_EXTRACT('12', 'a', 7);
DUMP r;
r = FOREACH one GENERATE
    REGEX_EXTRACT_ALL('a', '(\\d+)(.*)'),
    REGEX_SEARCH('a.b', '(\\d+)(.*)'),
    STRSPLIT((chararray)null, '\\W'),
    STRSPLIT('İi', '(?i)(É)', -2),
    SPRINTF('plain', -1000),
    SPRINTF('plain', 2L),
    SPRINTF('plain', (float)null),
    SPRINTF('%S', -0.5);
DUMP r;
r = FOREACH one GENERATE
    SPRINTF('%e', (chararray)null),
    SPRINTF('%s', false),
    SPRINTF('%s', ToDate('2021-01-03T00:00:00-08:00')),
    org.apache.pig.piggybank.evaluation.string.LENGTH('éÜß'),
    org.apache.pig.piggybank.evaluation.string.Reverse('-1.5'),
    org.apache.pig.piggybank.evaluation.string.HashFNV(''),
    org.apache.pig.piggybank.evaluation.string.HashFNV('a', 3),
    org.apache.pig.piggybank.evaluation.string.RegexMatch('éÜß', '');
DUMP r;
r = FOREACH one GENERATE
    org.apache.pig.piggybank.evaluation.string.Stuff('a😀b', 0, 7, '文');
DUMP r;
