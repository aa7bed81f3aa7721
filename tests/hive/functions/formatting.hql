select printf('%5d|%-5d|%05d|%,d|%(d|%+d|% d|%,010d', 1, 2, -3, 1234567, -3, 4, 5, 12345L);
select printf('%x|%X|%o|%#x|%08x|%x|%x|%c', -1, 255, 8, 255, 255, -1Y, -1L, 9731);
select printf('%f|%.2f|%10.1f|%,.0f|%.2f|%.0f|%08.2f|%(.1f', 1.5d, 2.345, -0.04d, 1234567.5d, 1.005d, 0.5d, -3.14159d, -2.0d);
select printf('%e|%.2E|%g|%g|%.3g|%g|%e|%.20f', 1234.5d, 0.00009999d, 0.00001234d, 123456.7d, 999.9d, 0.0d, 0.0d, 0.1d);
select printf('%s|%S|%.2s|%-4s|%2$s|%<s|%%|%b|%b|%B', 1.50, 'ab', 'éxyz', 'é', null, 'x', false);
select printf('%s|%s|%d|%s|%s|%s|%f|%f', date '2020-01-01', timestamp '2020-01-01 01:02:03.5', null, cast('ab' as binary),
  cast('a' as char(3)), 1e10d, cast('NaN' as double), cast('-Infinity' as double));

select format_number(1234.5, 0), format_number(1235.5d, 0), format_number(-0.001d, 1), format_number(0.125d, 2), format_number(1.005d, 2),
  format_number(0.135d, 2), format_number(999.999, 2), format_number(1234567890123456789L, 1), format_number(1e25d, 2), format_number(cast(0.1 as float), 12);
select format_number(1234.567, '#,##0.0#'), format_number(0.256, '#%'), format_number(-5, '$#,##0.00;($#,##0.00)'), format_number(0.5, '#.##'),
  format_number(0.5, '#.00'), format_number(0, '#'), format_number(5, '0.'), format_number(7, '000'), format_number(1234567, "'#'#,##,##0 x");
select format_number(12345.678, '0.00E0'), format_number(12345, '##0.0E0'), format_number(0.00123d, '00.#E00'), format_number(0, '0.0E0'),
  format_number(cast('Infinity' as double), 1), format_number(null, 1);

select mask('Ab-12 é'), mask('Ab-12', 'U', 'l', '#', '*'), mask('Ab-12', -1, -1), mask(-1203), mask(2147483647, '', '', '', '', 9), mask(1.5);
select mask_first_n('Abcd-1234'), mask_last_n('Abcd-1234', 2), mask_show_first_n('Abcd-1234', 1), mask_show_last_n('Abcd-1234', 20), mask_first_n('ab', -1);
select mask_first_n(987654), mask_last_n(987654L, 2), mask_show_first_n(-987S, 1), mask_show_last_n(0), mask_first_n(0);
select mask(date '2020-05-06', 'X', 'x', 'n', -1, 1, -1, 0, 1999), mask_hash('a'), mask_hash(1), typeof(mask(cast('a' as varchar(3))));
set hive.masking.algo=sha512;
select mask_hash('a');
select printf('%a|%A|%.2a|%.1a|%12a|%h|%h|%h|%h|%H', 256.125D, 0.1D, 1.999D, -1.09375D, 1D, 5000000000L, 1.5D, true, 'aé😀', -7), printf('%5s|%-3S|', '😀', 'ß');
select printf('%tH %<tI %<tk %<tM %<tS %<tL %<tN %<tp %<Tp %<tz %<ts %<tQ %<tB %<ta %<tC %<ty %<tj %<te %<tr %<tD %<tF %<tc', 1612345678901L);
