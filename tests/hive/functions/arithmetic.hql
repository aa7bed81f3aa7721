create table numbers (id int, t tinyint, i int, b bigint, f float, d double, m decimal(12,4), w decimal(38,18), s string)
row format delimited fields terminated by ',';
load data local inpath 'data/numbers.csv' into table numbers;

select id, t + t, i + 1, b * 2, i / t, i % t, pmod(i, 7), i div 4, -t, f * 2, f + d, s + 1, t & i, ~t, shiftleft(i, 33), shiftrightunsigned(b, 1) from numbers;
select id, m + w, m * m, m / t, m % 0.3, w * w, w / m, m * 100, m + b, pmod(m, 7) from numbers;
select typeof(m + w), typeof(m * m), typeof(m / t), typeof(w * w), typeof(w / m), typeof(m * 100), typeof(m + f), typeof(f + b), typeof(t + t) from numbers limit 1;
select id, round(d), round(d, 2), round(f, 1), round(i, -1), round(m, 2), round(m, -2), bround(m), bround(d, 2), trunc(m, 2) from numbers;
select id, trunc(d, 3), trunc(f, 2), trunc(d, -1), trunc(0.29D, 2), trunc(d, i % 3) from numbers where id <> 4;
select w * 3.141592653589793238, w * 3.1415926535, typeof(coalesce(m, 0)), (i > 0) = 1, (i > 0) = '1', nullif(i, m), nullif(array(t), array(3Y)) from numbers;
select id, floor(d), ceil(f), floor(m), ceil(w), floor(s), abs(t), abs(m), sign(d), sign(m) from numbers;
select id, sqrt(m), cbrt(t), pow(t, 3), exp(t), ln(d), log2(i), log10(b), log(3, d), sin(m), atan(f), degrees(t) from numbers;
select id, factorial(t), bin(t), conv(s, 10, 16), conv(b, 10, -36), width_bucket(m, -5, 100, 7) from numbers;
select rand(7) from numbers;
select m / (60 * 60), m / -3, m / length('abc') from numbers where id = 1;
select tanh(0.8820695435656262D), sinh(-36.33026070135333D), cosh(0.42291764838969603D), format_number(5.3540383640753856E16, 3);
select xpath_double('<a>1e3</a>', 'a'), xpath_int('<a>+7</a>', 'a');
