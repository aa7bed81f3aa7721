t = LOAD 'data/texts.tsv' AS (id:int, a:chararray, b:chararray);
r = FOREACH t GENERATE UPPER(a), LCFIRST(a), UCFIRST(TRIM(a)), SIZE(a), SUBSTRING(a, 2, 11), INDEXOF(a, b, 5), LAST_INDEX_OF(a, b),
    STARTSWITH(a, 'He'), ENDSWITH(a, b), CONCAT(a, '|', b), RTRIM(LTRIM(a)), SPRINTF('%5s|%03d|%.1f', b, id, id / 3.0);
DUMP r;
r = FOREACH t GENERATE TOKENIZE(a), TOKENIZE(a, '=;') AS pieces, STRSPLIT(a, ';'), STRSPLIT(a, ';', -1), STRSPLITTOBAG(a, ' ', 2),
    REPLACE(a, '(\\w)=(\\d+)', '\$2:\$1'), REGEX_EXTRACT(a, '(\\d\\d)', 1), REGEX_EXTRACT_ALL(a, '(\\w+), (x)?(.*)'), REGEX_SEARCH(a, '=(\\d+)');
DUMP r;
DEFINE hash org.apache.pig.piggybank.evaluation.string.HashFNV();
DEFINE stuff org.apache.pig.piggybank.evaluation.string.Stuff();
DEFINE host org.apache.pig.piggybank.evaluation.util.apachelogparser.HostExtractor();
DEFINE path org.apache.pig.piggybank.evaluation.xml.XPath();
DEFINE numeric org.apache.pig.piggybank.evaluation.IsNumeric();
some = FILTER t BY a IS NOT NULL;
r = FOREACH some GENERATE hash(a), hash(a, 7), stuff(a, 1, 2, '*'), host(CONCAT('http://u@Example.org:80/', b)),
    path('<a><b n="2">x</b></a>', 'a/b/@n'), numeric('-1.5'), EqualsIgnoreCase(a, LOWER(a));
DUMP r;
DEFINE reverse HiveUDF('reverse');
DEFINE pieces HiveUDF('split');
DEFINE spread HiveUDTF('explode');
r = FOREACH some GENERATE reverse(SUBSTRING(a, 0, 5)), pieces(a, ';'), FLATTEN(spread(TOBAG(id, 0)));
DUMP r;
