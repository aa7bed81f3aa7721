-- Beeline's own lines need no semicolon.
# Nor does this comment's line.
!set outputformat vertical
SELECT b, i AS a_long_heading, f, d, tiny, s, bin, ts, a, NULL n, 'x\ny;' t FROM every;
!set outputformat csv2
SELECT b, i AS a_long_heading, f, d, tiny, s, bin, ts, a, NULL n, 'x\ny;' t FROM every;
!set outputformat tsv2
SELECT b, i AS a_long_heading, f, d, tiny, s, bin, ts, a, NULL n, 'x\ny;' t FROM every;
!set outputformat dsv
SELECT b, i AS a_long_heading, f, d, tiny, s, bin, ts, a, NULL n, 'x\ny;' t FROM every;
!set outputformat csv
SELECT b, i AS a_long_heading, f, d, tiny, s, bin, ts, a, NULL n, 'x\ny;' t FROM every;
!set outputformat tsv
SELECT b, i AS a_long_heading, f, d, tiny, s, bin, ts, a, NULL n, 'x\ny;' t FROM every;
!set outputformat xmlattr
SELECT b, i AS a_long_heading, f, d, tiny, s, bin, ts, a, NULL n, 'x\ny;' t FROM every;
!set outputformat xmlelements
SELECT b, i AS a_long_heading, f, d, tiny, s, bin, ts, a, NULL n, 'x\ny;' t FROM every;
!set showheader false
!set nullemptystring true
!set escapeCRLF true
!set outputformat csv2
SELECT b, i AS a_long_heading, f, d, tiny, s, bin, ts, a, NULL n, 'x\ny;' t FROM every;
!set outputformat table
SELECT '${who}' who,
  repeat('w', 60) wide;
!set showheader true
!set headerinterval 2
!set incrementalBufferRows 3
SELECT explode(array(1, 2, 3, 44444, 5));
!set truncateTable true
!set maxwidth 20
SELECT s, ts FROM every;
