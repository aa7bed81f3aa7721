-- test: args -p N=2 -param "WORD='two words'"
%default N 9
%default FILE 'lands'
%declare LOUD `echo $FILE | tr a-z A-Z`
/* $NOT_DEFINED */ IMPORT 'data/library.pig';
DEFINE both(rel) RETURNS counted, joined {
    top = longest($rel, name, $N);
    g = GROUP top ALL;
    $counted = FOREACH g GENERATE COUNT(top);
    $joined = JOIN top BY name, $rel BY name;
};
lands = LOAD 'data/${FILE}.tsv' AS (code:chararray, name:chararray);
a, b = both(lands);
DESCRIBE b;
DUMP b;
r = FOREACH a GENERATE $0, '$LOUD', '$WORD', '\$N';
DUMP r;
run -param CODE=it data/child.pig
DUMP picked;
exec -param OUT=codes data/apart.pig
mkdir moved
mv codes moved/codes
cd moved
cat codes
codes = LOAD 'codes';
cd ..
rmf nothing
DUMP codes;
set a.setting 'its value'
set a.setting
DEFINE shout `tr a-z A-Z` input(stdin USING PigStreaming(',')) output(stdout USING PigStreaming(','));
=> STREAM lands THROUGH shout;
DUMP @;
