//! `skep check`.

use serde_json::Value as Json;

use crate::sandbox::{Sandbox, repository};

crate::tests![
    nothing_is_changed_or_run,
    scripts_use_each_others_tables,
    the_catalog_is_read_and_kept,
    each_cause_is_named_with_its_line,
    unknown_variables_are_no_fault,
    java_functions_of_unknown_type_are_no_fault,
    wrappers_give_their_scripts_variables,
    pig_sees_hives_tables,
    the_status_follows_the_worst_script,
    it_agrees_with_the_recorded_scripts,
];

fn tree(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

fn report(sandbox: &Sandbox, arguments: &[&str]) -> Json {
    let outcome = sandbox.run(&[&["check", "--format", "json"], arguments].concat());
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"))
}

fn list(json: &Json) -> &[Json] {
    json.as_array().unwrap()
}

/// `file:line cause` for each finding that keeps its script from running.
fn obstacles(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let report = report(sandbox, arguments);
    let findings = list(&report["scripts"]).iter().flat_map(|script| list(&script["findings"]));
    let shown =
        |it: &Json| format!("{}:{} {}", it["file"], it["line"], it["cause"]).replace('"', "");
    findings.filter(|finding| finding["verdict"] != "runs").map(shown).collect()
}

const NONE: [&str; 0] = [];

fn nothing_is_changed_or_run() {
    let sandbox = tree(&[
        ("data/rows", "1\n"),
        (
            "a.hql",
            "create table t (a int) location '${system:user.dir}/data';
             create table p (a int) partitioned by (d int) location '${system:user.dir}/new';
             alter table p add partition (d=1); insert into p partition (d=2) select * from t;
             alter table p drop partition (d=1); load data inpath 'data/rows' into table p partition (d=3);
             insert overwrite local directory 'out' select transform(a) using 'touch ran' from t;
             create table c as select * from t; alter table c rename to d; export table t to 'exported';
             truncate table t; analyze table t compute statistics; drop table t purge;
             create database x location '${system:user.dir}/x'; drop database x;
             !touch ran; dfs -rm -r data; dfs -mkdir made;",
        ),
        (
            "b.pig",
            "%declare X `touch ran`\nsh touch ran\nrmf data\nmkdir made\na = load 'data';
             b = stream a through `touch ran`; store b into 'out'; dump b;",
        ),
        ("c.sh", "touch ran; hive -e \"select $(touch ran)\""),
    ]);
    let everything =
        || walkdir::WalkDir::new(sandbox.path("..")).sort_by_file_name().into_iter().flatten();
    let names = || everything().map(walkdir::DirEntry::into_path).collect::<Vec<_>>();
    let before = names();
    assert_eq!(obstacles(&sandbox, &["."]), NONE);
    assert_eq!(names(), before);
}

fn scripts_use_each_others_tables() {
    let sandbox = tree(&[
        ("1_report.hql", "use shop; select total, note from sums;\nselect totl from sums;"),
        (
            "2_sums.hql",
            "create table shop.sums as select sum(amount) total, max(note) note from shop.paid;",
        ),
        ("3_view.hql", "create view shop.paid as select * from shop.orders where amount > 0;"),
        ("4_create.hql", "create database shop; create table shop.orders (id int);"),
        ("5_alter.hql", "alter table shop.orders add columns (amount double);"),
        ("6_alter.hql", "alter table shop.orders add columns (note string);"),
    ]);
    assert_eq!(obstacles(&sandbox, &["."]), ["1_report.hql:2 mistake"]);
    let sums = &report(&sandbox, &["."])["scripts"][1];
    assert_eq!(
        (&sums["reads"][0]["name"], &sums["writes"][0]["name"]),
        (&"shop.paid".into(), &"shop.sums".into())
    );
}

fn the_catalog_is_read_and_kept() {
    let sandbox = tree(&[(
        "a.hql",
        "alter table t partition (d=1) set location 'x';\nselect b from t;\ndrop table t;\nselect a from t;",
    )]);
    sandbox.hive("create table t (a int) partitioned by (d int)").rows();
    assert_eq!(obstacles(&sandbox, &["a.hql"]), ["a.hql:2 mistake", "a.hql:4 table"]);
    assert_eq!(sandbox.hive("show tables").rows(), "t\n");
}

fn each_cause_is_named_with_its_line() {
    let script = "selec 1;
        select no_such(1) from gone join lost;
        grant select on table t to user u;
        add jar missing.jar;
        add file old.py; select transform(1) using 'python old.py';
        !no-such-program;
        create external table e (a int) location 'hdfs://127.0.0.1:1/e';
        source missing.hql;
        !hadoop jar job.jar;";
    let sandbox = tree(&[("a.hql", script), ("old.py", "print 'hello'\n")]);
    let causes = [
        "1 syntax",
        "2 mistake",
        "2 table",
        "2 table",
        "3 unsupported",
        "4 jar",
        "5 python2",
        "6 program",
        "7 path_mapping",
        "8 file",
        "9 not_replaced",
    ];
    assert_eq!(obstacles(&sandbox, &["a.hql"]), causes.map(|cause| format!("a.hql:{cause}")));
    sandbox.write(
        "b.hql",
        "create temporary function f as 'org.apache.hadoop.hive.ql.udf.UDFAscii';\nselect 1.5;",
    );
    let no_java =
        sandbox.finish(sandbox.skep(&["check", "b.hql"]).env("PATH", "").env_remove("JAVA_HOME"));
    assert!(no_java.stdout.contains("b.hql:1:1: needs Java"), "{no_java:?}");
    assert!(no_java.stdout.contains("b.hql:2:8: depends on the Hive version"), "{no_java:?}");
    assert!(
        !sandbox.run(&["check", "b.hql", "--hive-version", "3.1"]).stdout.contains("Hive version")
    );
}

fn unknown_variables_are_no_fault() {
    let sandbox = tree(&[
        ("a.hql", "create table ${db}_x (a int) partitioned by (d date);"),
        (
            "b.hql",
            "set mapred.reduce.tasks=${n};
             insert into ${hivevar:db}_x partition (d='${day}') select a from ${db}_x where d > date '${day}' limit ${n};
             select ${columns} from ${db}_x ${filter};
             select b from ${db}_x where d = '${day}';",
        ),
        ("c.pig", "a = load '$in' using PigStorage('$sep') as (x:int); b = limit a $n; store b into '$out';"),
    ]);
    assert_eq!(obstacles(&sandbox, &["."]), ["b.hql:4 mistake"]);
    assert_eq!(
        obstacles(&sandbox, &[".", "-d", "columns=c", "--hivevar", "filter="]),
        ["b.hql:3 mistake", "b.hql:4 mistake"]
    );
}

fn java_functions_of_unknown_type_are_no_fault() {
    let sandbox = tree(&[
        (
            "a.hql",
            "add jar udf.jar; create temporary function f as 'x.F'; create table t (a int, b int);
             select a, f(b) from t group by a; select f(a).x + 1 from t; select y from t lateral view f(a) v as y;
             create table c as select f(a) x from t; select x from c;
             select f(z) from t;",
        ),
        ("b.pig", "register udf.jar;\na = load 'x' using x.L();\nb = foreach a generate flatten(x.F(k)); c = filter b by y > 1; dump c;"),
        ("c.pig", "a = load 'x';\nb = foreach a generate UPER($0);"),
    ]);
    assert_eq!(
        obstacles(&sandbox, &["."]),
        ["a.hql:1 jar", "a.hql:4 mistake", "b.pig:1 jar", "c.pig:2 mistake"]
    );
}

fn wrappers_give_their_scripts_variables() {
    let wrapper = "#!/bin/sh\r\nT=sales\r\n\
        beeline -u \"jdbc:hive2://127.0.0.1:1/shop;a=b\" -n me --silent=true --hivevar t=$T -f $HOME/jobs/query.txt\r\n\
        hive $OPTIONS <<END\r\nselect a from shop.$T;\r\nselect b from shop.$T;\r\nEND\r\n\
        hive -f missing.hql\r\n";
    let sandbox = tree(&[
        ("jobs/run", wrapper),
        ("jobs/query.txt", "select a from ${t};\nselect c from ${t};"),
        ("ddl.hql", "create database shop; create table shop.sales (a int);"),
    ]);
    assert_eq!(
        obstacles(&sandbox, &["."]),
        ["jobs/query.txt:2 mistake", "jobs/run:8 file", "jobs/run:6 mistake"]
    );
}

fn pig_sees_hives_tables() {
    let load = |table: &str| {
        format!(
            "a = load '{table}' using org.apache.hive.hcatalog.pig.HCatLoader();\nb = filter a by x > 1; dump b;"
        )
    };
    let (good, wrong, lost) = (load("t"), load("u"), load("v"));
    let ddl = "create table t (x int); create table u (y int);";
    let sandbox = tree(&[("a.pig", &good), ("b.pig", &wrong), ("c.pig", &lost), ("d.hql", ddl)]);
    assert_eq!(obstacles(&sandbox, &["."]), ["b.pig:2 mistake", "c.pig:1 table"]);
}

fn the_status_follows_the_worst_script() {
    let sandbox = tree(&[
        ("a.hql", "select 1"),
        ("b.hql", "select * from t"),
        ("c.hql", "selec"),
        ("d.txt", ""),
    ]);
    for (paths, status) in
        [("a.hql", 0), ("a.hql b.hql", 3), (".", 1), ("missing", 2), ("d.txt", 2)]
    {
        let arguments: Vec<&str> = ["check"].into_iter().chain(paths.split(' ')).collect();
        assert_eq!(sandbox.run(&arguments).status, Some(status), "{paths}");
    }
}

/// Those that really run to their end must not be said to be unable to.
fn it_agrees_with_the_recorded_scripts() {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository().join("tests/hive"), "hive");
    sandbox.copy(&repository().join("tests/pig"), "pig");
    let report = report(&sandbox, &["."]);
    let runs_whole = |script: &&Json| {
        let path = sandbox.path(script["name"].as_str().unwrap());
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap_or_default()).into_owned();
        path.with_extension("out").exists()
            && !["test: fails", "test: args", "errors.ignore"]
                .iter()
                .any(|words| text.contains(words))
    };
    let scripts: Vec<&Json> = list(&report["scripts"]).iter().filter(runs_whole).collect();
    let findings = scripts.iter().flat_map(|script| list(&script["findings"]));
    let false_alarms: Vec<&Json> =
        findings.filter(|finding| finding["verdict"] == "cannot_run").collect();
    assert!(scripts.len() > 50 && false_alarms.is_empty(), "{false_alarms:#?}");
}
