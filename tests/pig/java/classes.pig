sh bash data/compile
REGISTER functions.jar;
SET sample.word 'set';
DEFINE dear sample.Functions\$Above('10');
DEFINE kinds sample.Functions\$Kinds();
DEFINE twice sample.Functions\$Twice();
DEFINE letters sample.Functions\$Letters();
DEFINE named sample.Functions\$Named();
DEFINE land_of sample.Functions\$Land();
DEFINE total sample.Functions\$Total();
DEFINE joined sample.Functions\$Joined();
DEFINE hex InvokeForString('java.lang.Integer.toHexString', 'int');

o = LOAD 'data/orders.tsv' AS (id:int, name:chararray, land, price:double, count:int);
r = FOREACH (FILTER o BY dear(price)) GENERATE kinds(*), kinds(ToDate(0L), 1BD, 1BI, true, 1f, (id, 1), {(1)}, ['a'#1]),
    twice(id), twice(name), named(id, name), land_of(land), hex(id * 100);
DESCRIBE r;
DUMP r;
r = FOREACH o GENERATE FLATTEN(letters(name));
DESCRIBE r;
DUMP r;
r = FOREACH (GROUP o BY land) {
    sorted = ORDER o BY id DESC;
    GENERATE group, total(o.count), joined(sorted.(id, name));
};
r = ORDER r BY group;
DUMP r;
r = FOREACH (LOAD 'data/lands.tsv') GENERATE kinds(*), org.apache.pig.piggybank.evaluation.math.copySign(SIZE($1), -1.0);
DUMP r;

back = LOAD 'data/lands.tsv' USING sample.Storage\$Backwards() AS (file:chararray, name:chararray, code);
DUMP back;
rest = LOAD 'data/orders.tsv' USING sample.Storage\$Headed() AS (id:long, name:chararray);
STORE rest INTO 'labelled' USING sample.Storage\$Labelled('=');
sh cat labelled/part* labelled/_SUCCESS

DEFINE first_two `cut -d + -f 1,2` INPUT(stdin USING sample.Storage\$Worded('+')) OUTPUT(stdout USING sample.Storage\$Worded('[+d]'));
r = STREAM o THROUGH first_two AS (id:long, name:chararray);
DUMP r;
