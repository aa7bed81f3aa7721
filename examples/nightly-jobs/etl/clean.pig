raw = LOAD 'landing/$DAY' AS (id:long, customer:chararray, amount:double);
paid = FILTER raw BY amount > 0;
STORE paid INTO 'cleaned/$DAY';
