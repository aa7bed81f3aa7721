sh bash data/datafu.sh
REGISTER datafu.jar;
DEFINE Enumerate datafu.pig.bags.Enumerate('1');
DEFINE BagGroup datafu.pig.bags.BagGroup();
DEFINE CountEach datafu.pig.bags.CountEach('flatten');
DEFINE FirstTuple datafu.pig.bags.FirstTupleFromBag();
DEFINE Quantile datafu.pig.stats.Quantile('0.0', '0.5', '1.0');
DEFINE Median datafu.pig.stats.StreamingMedian();
DEFINE Variance datafu.pig.stats.VAR();
DEFINE Entropy datafu.pig.stats.entropy.Entropy();
DEFINE Intersect datafu.pig.sets.SetIntersect();
DEFINE Sessionize datafu.pig.sessions.Sessionize('2m');
DEFINE Coalesce datafu.pig.util.Coalesce();
DEFINE Among datafu.pig.util.InUDF();
DEFINE Transpose datafu.pig.util.TransposeTupleToBag();
DEFINE MD5 datafu.pig.hash.MD5();
DEFINE Distance datafu.pig.geo.HaversineDistInMiles();
DEFINE ByKey datafu.pig.sampling.SampleByKey('0.5', 'salt');

o = LOAD 'data/orders.tsv' AS (id:int, name:chararray, land:chararray, price:double, count:int);
r = FOREACH (FILTER o BY Among(land, 'nl', 'de')) GENERATE Coalesce(count, id) AS some, MD5(name), Transpose(id, count),
    ROUND(Distance(52.0, 4.0, (double)id, 0.0));
DUMP r;
r = FILTER o BY ByKey(id);
DUMP r;

priced = FOREACH (FILTER o BY price IS NOT NULL AND land IS NOT NULL) GENERATE id, land, price;
r = FOREACH (GROUP priced ALL) {
    by_id = ORDER priced BY id;
    by_price = ORDER priced BY price;
    by_land = ORDER priced BY land, id;
    late = FILTER by_id BY id > 1;
    GENERATE Enumerate(by_id.id) AS numbered, BagGroup(by_id.(id, land), by_id.land) AS grouped, FirstTuple(by_id, null) AS first,
        FLATTEN(Quantile(by_price.price)), Median(by_price.price) AS median, Variance(priced.price) AS variance,
        Entropy(by_land.land) AS entropy, Intersect(by_id.id, late.id) AS both, CountEach(by_land.land) AS counts;
};
r = FOREACH r {
    grouped = ORDER grouped BY group;
    counts = ORDER counts BY land;
    GENERATE numbered, grouped, first .. both, counts;
};
DESCRIBE r;
DUMP r;
visits = FOREACH priced GENERATE (long)id * 60000L AS time, id;
sessions = FOREACH (GROUP visits ALL) {
    by_time = ORDER visits BY time;
    GENERATE FLATTEN(Sessionize(by_time));
};
r = FOREACH (GROUP sessions BY session_id) GENERATE MIN(sessions.id) AS first, COUNT(sessions);
r = ORDER r BY first;
DUMP r;
