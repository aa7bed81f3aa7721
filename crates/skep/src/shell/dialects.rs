//! HiveQL and Pig Latin in the shell.

use super::Dialect;

impl Dialect for skep_hive::Session {
    const NAME: &str = "hive";
    const KEYWORDS: &str = "add all alter analyze and array as asc between bigint binary boolean bucket buckets by \
        cascade case cast change char cluster clustered collection column columns comment create cross cube current \
        data database databases date decimal delete delimited desc describe dfs directory distinct distribute double \
        drop else end escaped except exists explain export extended external false fields file float following format \
        formatted from full function functions group grouping having if import in inner inpath inputformat insert int \
        intersect interval into is items jar join keys lateral left like limit lines load local location macro map \
        matched materialized merge msck not null on or orc order outer outputformat over overwrite parquet partition \
        partitioned partitions preceding purge qualify quit range rename repair replace reset right rlike rollup row \
        rows select semi sequencefile serde serdeproperties set sets show smallint sort sorted source stored string \
        struct table tables tablesample tblproperties temporary terminated textfile then timestamp tinyint transform \
        true truncate unbounded union update use using values varchar view views when where window with";

    fn prompt(&self) -> String {
        self.prompt()
    }

    fn is_complete(typed: &str) -> bool {
        skep_hive::is_complete(typed)
    }

    fn run(&mut self, typed: &str) -> bool {
        self.run_script("stdin", typed) != skep_hive::Ending::Quit
    }

    fn names(&self, words: &[&str], qualifier: Option<&str>) -> Vec<String> {
        // A catalog that cannot be read says so when a statement runs.
        self.completions(words, qualifier).unwrap_or_default()
    }
}

impl Dialect for skep_pig::Session {
    const NAME: &str = "pig";
    const KEYWORDS: &str = "aliases all and as asc assert bag bigdecimal biginteger boolean by bytearray cache case cat \
        cd chararray cogroup cross cube datetime define dense desc describe distinct double dump else end exec explain \
        false filter flatten float foreach fs full generate group help if illustrate import in inner input int into is \
        join left limit load long ls map matches mkdir not null onschema or order otherwise outer output parallel pwd \
        quit rank register returns right rm rmf rollup run sample set sh ship split store stream then through true \
        tuple union using when";

    fn prompt(&self) -> String {
        "grunt".to_owned()
    }

    fn is_complete(typed: &str) -> bool {
        skep_pig::is_complete(typed)
    }

    fn run(&mut self, typed: &str) -> bool {
        self.run_script("stdin", typed);
        !self.has_quit
    }

    fn names(&self, words: &[&str], qualifier: Option<&str>) -> Vec<String> {
        self.completions(words, qualifier)
    }
}
