//! `--rehearse`.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crate::sandbox::Sandbox;
use crate::servers::{free_port, skip};

crate::tests![
    hive_gives_what_a_real_run_gives_and_changes_nothing,
    pig_does_too,
    a_later_run_goes_on_in_the_same_folder,
    shell_commands_are_listed,
    writes_to_other_stores_are_captured,
    users_code_cannot_change_real_files,
    a_folder_with_other_files_is_refused,
];

const SETUP: &str = "
    create table t (a int); insert into t values (1), (2);
    create table p (a int) partitioned by (d int); insert into p values (1, 1), (2, 2), (3, 3);
    create table acid (a int, b int) stored as orc tblproperties ('transactional' = 'true');
    insert into acid values (1, 1), (2, 2);
    create external table linked (a int) location '${system:user.dir}/link';
    create database old; create table old.x as select 7 a;";

fn estate() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in
        [("in/a", "10\n"), ("in/b", "20\n"), ("real/rows", "30\n"), ("out/old", "40\n")]
    {
        sandbox.write(name, text);
    }
    std::os::unix::fs::symlink("real", sandbox.path("link")).unwrap();
    sandbox.hive(SETUP).rows();
    sandbox
}

/// Each file and folder of the work and the home, with its content and the time of any change to it.
fn state(sandbox: &Sandbox) -> Vec<(PathBuf, Vec<u8>, i64)> {
    let all = ["", "../home"]
        .map(|top| walkdir::WalkDir::new(sandbox.path(top)).min_depth(1).sort_by_file_name());
    let describe = |entry: walkdir::DirEntry| {
        let changed = entry.metadata().unwrap().ctime_nsec();
        (entry.path().to_owned(), std::fs::read(entry.path()).unwrap_or_default(), changed)
    };
    let entries = all.into_iter().flatten().map(Result::unwrap);
    // Even a reader of the catalog has SQLite tidy its files.
    entries
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with("catalog.db"))
        .map(describe)
        .collect()
}

/// Rehearses the script, and then really runs it on what the rehearsal has left. Gives the rehearsal's messages.
fn rehearse_then_run(language: &str, script: &str) -> String {
    let sandbox = estate();
    let before = state(&sandbox);
    let rehearsed = sandbox.run(&[language, "--rehearse", "-e", script]);
    assert!(state(&sandbox) == before, "the rehearsal changed real files");
    let messages = rehearsed.stderr.clone();
    assert_eq!(rehearsed.rows(), sandbox.run(&[language, "-e", script]).rows());
    messages
}

fn hive_gives_what_a_real_run_gives_and_changes_nothing() {
    let script = "
        insert into t values (3); select * from t;
        create table c as select * from t; insert overwrite table t select a * 2 from t; select * from t;
        alter table c rename to d; select * from d; truncate table d; select count(*) from d;
        insert overwrite table p partition (d) select a + 10, d from p where d < 3;
        alter table p drop partition (d=1); alter table p partition (d=3) rename to partition (d=4); select * from p;
        load data inpath 'in/a' into table t; load data local inpath 'in/b' into table p partition (d=5);
        select sum(a) from t; dfs -cat in/*; alter table p rename to q; select * from q;
        update acid set b = 9 where a = 1; delete from acid where a = 2; select * from acid;
        alter table acid compact 'major'; select * from acid;
        insert overwrite table linked values (31); select * from linked; dfs -cat real/*;
        insert overwrite local directory 'out' select * from t; dfs -cat out/*;
        export table q to 'exported'; import table r from 'exported'; select * from r;
        create temporary table passing as select 1; select * from passing;
        dfs -appendToFile in/b in/b2; dfs -appendToFile in/b2 in/b; dfs -cat in/b; dfs -chmod 600 in/b;
        dfs -mkdir -p made/deep; dfs -mv in made/deep; dfs -cp made copied; dfs -cat copied/deep/in/*;
        dfs -touchz empty; dfs -rm -r -skipTrash made; dfs -count copied;
        drop table t purge; create table t (a int); select count(*) from t;
        drop database old cascade; show databases; show tables;";
    let messages = rehearse_then_run("hive", script);
    for line in ["deleted  /scratch/home/warehouse/old.db\n", "wrote in /scratch/work/out\n"] {
        assert!(messages.contains(line), "{messages}");
    }
}

fn pig_does_too() {
    let script = "a = load 'in' as (n:int);\nrmf out\nstore a into 'out';\nb = load 'out' as (n:int); dump b;
        c = foreach b generate n + 1 as a; store c into 't' using org.apache.hive.hcatalog.pig.HCatStorer();
        exec\nd = load 't' using org.apache.hive.hcatalog.pig.HCatLoader(); dump d;
        mv in moved\nrm link\ne = load 'moved'; f = stream e through `cat`; dump f;\ncat real";
    rehearse_then_run("pig", script);
}

fn a_later_run_goes_on_in_the_same_folder() {
    let sandbox = estate();
    let rehearse =
        |language, script| sandbox.run(&[language, "--rehearse=../trial", "-e", script]).rows();
    rehearse("pig", "mv in moved\na = load 'moved'; store a into 'stored';");
    rehearse("hive", "alter table t rename to u; load data inpath 'stored' into table u;");
    assert_eq!(rehearse("hive", "select sum(a) from u; dfs -cat moved/a"), "33\n10\n");
    assert_eq!(sandbox.hive("select sum(a) from t").rows(), "3\n");
    assert_eq!(std::fs::metadata(sandbox.path("../trial")).unwrap().mode() & 0o777, 0o700);
}

fn shell_commands_are_listed() {
    let sandbox = Sandbox::new();
    let pig = "%declare DAY `echo 1`\nsh echo ran $DAY";
    for (arguments, listed) in [
        (&["hive", "--rehearse", "-e", "!echo ran;"][..], "not run: echo ran\n"),
        (
            &["pig", "--rehearse", "-p", "DAY=2", "-e", pig],
            "not run: echo 1\n  not run: echo ran 2\n",
        ),
    ] {
        let outcome = sandbox.run(arguments);
        assert!(outcome.stderr.contains(listed), "{outcome:?}");
        assert_eq!(outcome.rows(), "");
    }
    assert!(
        sandbox
            .run(&["pig", "--rehearse", "-e", pig])
            .stderr
            .contains("give -param the value of `echo 1`")
    );
    assert_eq!(sandbox.run(&["pig", "-e", "mkdir made", "--rehearse"]).status, Some(4));
}

fn users_code_cannot_change_real_files() {
    let sandbox = estate();
    sandbox.write(
        "careless.sh",
        "echo changed >in/a; rm -r real; mv out gone; cat >\"$TMPDIR/rows\"; cat \"$TMPDIR/rows\"",
    );
    let before = state(&sandbox);
    let outcome = sandbox.run(&[
        "hive",
        "--rehearse",
        "-e",
        "select transform(a) using 'sh careless.sh' as a from t",
    ]);
    if outcome.stderr.contains("no Landlock") {
        skip("this kernel has no Landlock");
    }
    assert_eq!(outcome.rows(), "1\n2\n");
    assert!(state(&sandbox) == before);
}

fn a_folder_with_other_files_is_refused() {
    estate()
        .run(&["hive", "--rehearse=in", "-e", "dfs -rm in/a"])
        .assert_refused("neither empty nor");
}

/// Nothing listens on the port, so any call to the store would fail the script.
fn writes_to_other_stores_are_captured() {
    let sandbox = Sandbox::new();
    sandbox.write("rows", "3\tCy\n");
    let uri = format!("mongodb://127.0.0.1:{}/shop.people", free_port());
    let hive = format!(
        "create table m (id int, name string) stored by 'com.mongodb.hadoop.hive.MongoStorageHandler' tblproperties ('mongo.uri' = '{uri}');
         insert into m values (1, 'Ann'), (2, null); drop table m;"
    );
    let pig = format!(
        "a = load 'rows' as (id:int, name:chararray); store a into '{uri}' using com.mongodb.hadoop.pig.MongoInsertStorage();"
    );
    for (number, language, script, rows) in
        [(1, "hive", hive, "1\tAnn\n2\tNULL\n"), (2, "pig", pig, "(3,Cy)\n")]
    {
        let outcome = sandbox.run(&[language, "--rehearse=trial", "-e", &script]);
        assert!(outcome.status == Some(0) && outcome.stderr.contains("not sent to"), "{outcome:?}");
        assert_eq!(
            std::fs::read_to_string(sandbox.path(format!("trial/captured/{number}.txt"))).unwrap(),
            rows
        );
    }
    let script = format!(
        "set hive.metastore.uris=thrift://127.0.0.1:{}; create table t (a int)",
        free_port()
    );
    sandbox
        .run(&["hive", "--rehearse", "-e", &script])
        .assert_refused("a rehearsal with hive.metastore.uris");
}
