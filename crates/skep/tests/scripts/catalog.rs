//! Definitions and data that leave one home and arrive in another, and changes to them that Hive refuses.

use crate::sandbox::Sandbox;

crate::tests![
    what_show_create_table_prints_makes_the_same_table,
    an_export_is_imported_in_another_home,
    each_refusal_names_its_cause,
];

const DEFINITIONS: [&str; 8] = [
    r"table t (a int comment 'it\'s; a\nb\\', `b c` struct<`from`:int,y:uniontype<int,map<string,char(2)>>>) comment 'zwölf'",
    r"external table t (a int, b string) partitioned by (p date comment 'key') clustered by (a) sorted by (b desc) into 4 buckets
      row format delimited fields terminated by '\t' escaped by '\\' collection items terminated by '\002' null defined as ''
      location 'it\'s here' tblproperties ('k'='v\'x', 'z'='é;')",
    "table t (a int, b string) skewed by (a, b) on ((1, 'x'), (2, 'y')) stored as directories stored as orc",
    r#"table t (a string) row format serde 'org.apache.hadoop.hive.serde2.RegexSerDe' with serdeproperties ('input.regex'='(\\d+) "\\[')"#,
    "table t (a decimal(7,2), b timestamp with local time zone) stored as rcfile",
    "table t (a int, b array<string>) stored as avro",
    "table t (id int primary key disable rely, n int not null, d string default 'x;', check (id < n), unique (n, d) disable)",
    "view t as select a + 1 x, b from (select 1 a, 'it\\'s' b) q where a > 0",
];

fn what_show_create_table_prints_makes_the_same_table() {
    // The statements that add constraints note who changed the table, and when.
    let noted = regex::Regex::new(r"  'last_modified_.*\n|\d{10}").unwrap();
    let timeless = |text: String| noted.replace_all(&text, "").into_owned();
    for definition in DEFINITIONS {
        let sandbox = Sandbox::new();
        let printed = sandbox.hive(&format!("create {definition}; show create table t")).rows();
        let described = sandbox.hive("describe t").rows();
        std::fs::remove_dir_all(sandbox.path("../home")).unwrap();
        sandbox.hive(&printed).rows();
        assert_eq!(timeless(sandbox.hive("show create table t").rows()), timeless(printed));
        assert_eq!(sandbox.hive("describe t").rows(), described);
    }
}

fn each_refusal_names_its_cause() {
    let sandbox = Sandbox::new();
    let script = "create table t (a int) partitioned by (p string, q int); alter table t add partition (p='x', q=1);
                  create view v partitioned on (a) as select p, a from t";
    sandbox.hive(script).rows();
    for (statement, words) in [
        ("alter table t partition (p='y') change a b int", "Partition not found"),
        (
            "alter table t partition (p='x') set location '${system:user.dir}/x'",
            "all (2) partition columns",
        ),
        ("alter table t partition (p='x', q=1) add columns (b int) cascade", "CASCADE"),
        ("alter table t clustered by (a) into 0 buckets", "bigger than zero"),
        ("alter table t skewed by (a, a) on ((1, 1))", "Duplicate skewed column"),
        (
            "alter table t partition (p='x', q=1) update statistics for column a set ('maxColLen'='3')",
            "Unknown stat",
        ),
        ("alter table t set serde 'NoPackage'", "Cannot find class"),
        ("create table u (m map<int,int>) stored as avro", "can only be a string"),
        (
            "set hive.mapred.mode=strict; alter view v add partition (a=1)",
            "no filter on a partition column",
        ),
        ("explain insert into t values (1)", "has 3 columns"),
        ("explain alter table tt add columns (b int)", "did you mean 't'?"),
        ("dfs -mkdir ../home/warehouse/t/p=z; msck repair table t", "no folder named q="),
    ] {
        sandbox.hive(statement).assert_refused(words);
    }
}

fn an_export_is_imported_in_another_home() {
    let (from, to) = (Sandbox::new(), Sandbox::new());
    from.hive(
        "create table t (m map<string,int>) partitioned by (p string) row format delimited map keys terminated by '=';
         insert into t select map('a', 1), 'x/y' union all select map('b', 2), 'z'; export table t to 'out'",
    ).rows();
    to.copy(&from.path("out"), "in");
    assert_eq!(
        to.hive("import from 'in'; select * from t").rows(),
        "{\"a\":1}\tx/y\n{\"b\":2}\tz\n"
    );
    to.hive("import from 'in'").assert_refused("Partition already exists");
    let script =
        "import external table e partition (p='z') from 'in'; select * from e; drop table e";
    assert_eq!(to.hive(script).rows(), "{\"b\":2}\tz\n");
    assert_eq!(to.files("in"), from.files("out"));
}
