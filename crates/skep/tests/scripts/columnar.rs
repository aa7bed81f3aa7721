//! ORC and Parquet against another library, and within the limits of a process.

use std::fs;

use crate::sandbox::{Sandbox, binary, repository};
use crate::servers::python_with;

crate::tests![
    pyarrow_and_skep_read_each_others_files,
    two_thousand_partitions_need_few_files_and_little_memory,
];

const COLUMNS: &str =
    "(id int, flag boolean, big bigint, wide double, price decimal(9,2), huge decimal(38,10),
    kind string, name string, day date, moment timestamp, numbers array<int>,
    place struct<city:string,zips:map<string,int>>)";

fn pyarrow_and_skep_read_each_others_files() {
    let (sandbox, python) = (Sandbox::new(), python_with(&["pyarrow"]));
    let pyarrow = |arguments: &[&str]| {
        let program = repository().join("tests/hive/columnar/data/with_pyarrow.py");
        sandbox.finish(sandbox.command(&python).arg(program).args(arguments)).rows()
    };
    pyarrow(&["write"]);
    let all = fs::read_to_string(sandbox.path("expected")).unwrap();
    // So few that most pages and row groups are passed over.
    let few: String = all.split_inclusive('\n').skip(17_000).step_by(3500).collect();
    for (format, file) in ["parquet", "orc"]
        .iter()
        .flat_map(|it| sandbox.files(it).into_iter().map(move |file| (it, file)))
    {
        let folder = format!("{format}/{}", file.trim_end_matches("/rows"));
        let script = format!(
            "drop table if exists t; create external table t {COLUMNS} stored as {format} location '{folder}';
             select * from t; select * from t where id + 0 >= 17000 and id % 3500 = 3000"
        );
        assert!(sandbox.hive(&script).rows() == format!("{all}{few}"), "{folder}");
    }
    let written = ["orc_none", "orc_zlib", "orc_lzo", "orc_zstd", "parquet_none", "parquet_snappy"];
    for name in written {
        let (format, codec) = name.split_once('_').unwrap();
        let properties = format!("'orc.compress'='{codec}', 'parquet.compression'='{codec}'");
        let script = format!(
            "create table {name} stored as {format} location '{name}' tblproperties ({properties}) as select * from t"
        );
        sandbox.hive(&script).rows();
    }
    pyarrow(&[&["check"], &written[..]].concat());
}

fn two_thousand_partitions_need_few_files_and_little_memory() {
    let sandbox = Sandbox::new();
    let rows = "select n, repeat(md5(string(n)), 50), n % 2000
                from (select posexplode(split(space(19999), ' ')) as (n, blank)) numbers";
    let mut script = "set hive.exec.max.dynamic.partitions=2000; set hive.exec.max.dynamic.partitions.pernode=2000;".to_owned();
    for format in ["orc", "parquet"] {
        script += &format!(
            "create table as_{format} (n int, s string) partitioned by (k int) stored as {format};
             insert into as_{format} {rows};
             select count(distinct k), sum(if(n % 2000 = k, length(s), 0)) from as_{format};"
        );
    }
    let mut command = sandbox.command("sh");
    command.args(["-c", r#"ulimit -n 64 && exec "$0" hive -S -e "$1""#]).arg(binary()).arg(script);
    command.envs([("SKEP_MEMORY", "16M"), ("SKEP_THREADS", "2")]);
    assert_eq!(sandbox.finish(&mut command).rows(), "2000\t32000000\n".repeat(2));
}
