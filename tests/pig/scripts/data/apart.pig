lands = LOAD 'data/lands.tsv' AS (code);
STORE lands INTO '$OUT';
