create table measures (g string, i int, d double, m decimal(6,2), s string, day date) row format delimited fields terminated by ',';
load data local inpath 'data/measures.csv' into table measures;

select g, count(*), count(i), sum(i), sum(d), sum(m), sum(s), avg(i), avg(d), avg(m), avg(s), avg(cast(m as decimal(38,2))) from measures group by g order by g;
select g, min(i), max(d), min(m), max(s), min(day), max(i > 2), min(named_struct('i', i, 's', s)), max(array(s, g)), collect_list(i), collect_set(s), collect_set(array(i, 0))
from measures group by g order by g;
select count(*), count(i), sum(i), avg(m), min(s), max(d), collect_list(i), variance(d), corr(i, d), percentile(i, 0.5), regr_count(i, d) from measures where g = 'none';
select g, variance(i), var_samp(d), stddev(m), stddev_samp(i), covar_pop(i, d), covar_samp(i, d), corr(i, d) from measures group by g order by g;
select g, regr_count(i, m), regr_avgx(i, m), regr_avgy(i, m), regr_sxx(i, d), regr_syy(i, d), regr_sxy(i, d), regr_slope(i, d), regr_intercept(i, d), regr_r2(d, i)
from measures group by g order by g;
select g, percentile(i, 0.5), percentile(i, array(0, 0.3, 1)), percentile_cont(d, 0.25), percentile_disc(0.25) within group (order by d desc),
  percentile_approx(d, array(0.1, 0.6)), percentile_approx(i, 0.5, 2), histogram_numeric(d, 3) from measures group by g order by g;
select rank(4) within group (order by i), dense_rank(5) within group (order by i), percent_rank(2, 'x') within group (order by i desc, s), cume_dist(2) within group (order by i nulls first) from measures;
select g, i, d, avg(m) over w, stddev_samp(d) over w, collect_set(s) over w, max(s) over w, min(d) over w, count(s) over w
from measures window w as (partition by g order by i, d) order by g, i, d;
select ngrams(t, 2, 2), context_ngrams(t, array('the', null), 1) from (select sentences('The cat saw the dog. Then the dog saw the cat and the dog.') as t) x;
select sum(n), sum(w), max(f), min(f) from (select stack(2, 9223372036854775807L, 99999999999999999999999999999999999999BD, cast('NaN' as double), 1L, 99999999999999999999999999999999999999BD, -1d) as (n, w, f)) x;
