//! What keeps a script from losing data or showing a secret. Each folder that is aimed at is the sandbox's own.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::Sandbox;

crate::tests![
    what_is_deleted_goes_to_the_trash,
    purge_skips_the_trash,
    the_trash_is_emptied_after_a_day,
    an_external_tables_files_outlive_it,
    protected_folders_are_never_deleted_or_overwritten,
    a_link_is_no_way_round_the_protection,
    a_failed_statement_changes_none_of_its_targets,
    a_new_table_does_not_replace_the_files_at_its_location,
    a_folder_that_others_use_is_not_deleted,
    a_value_that_would_break_its_row_is_refused,
    a_missing_folder_is_named,
    a_truncated_gzip_file_is_an_error,
    secrets_are_masked_wherever_they_are_shown,
    the_catalog_is_its_owners_alone,
    a_catalog_of_a_later_format_is_left_alone,
];

const TABLE: &str =
    "create table t (s string) partitioned by (p int); insert into t values ('precious', 1);";

/// Where the trash holds the row of [`TABLE`] after the statement.
fn trashed_by(statement: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.hive(&format!("{TABLE} {statement}")).rows();
    let holding = |folder: &str| {
        let mut files = sandbox.files(folder);
        files.retain(|file| fs::read(sandbox.path(folder).join(file)).unwrap() == b"precious\n");
        files
    };
    assert!(holding("../home/warehouse").is_empty(), "{statement}");
    holding("../home/trash")
}

fn what_is_deleted_goes_to_the_trash() {
    for statement in [
        "drop table t",
        "truncate table t",
        "alter table t drop partition (p=1)",
        "insert overwrite table t values ('other', 1)",
        "load data local inpath 'script.hql' overwrite into table t partition (p=1)",
        "insert overwrite directory '../home/warehouse/t' select 1",
        "dfs -rm -r ../home/warehouse/t",
    ] {
        let files = trashed_by(statement);
        assert!(
            matches!(&files[..], [file] if file.ends_with("/home/warehouse/t/p=1/000000_0")),
            "{statement}: {files:?}"
        );
    }
}

fn purge_skips_the_trash() {
    for statement in [
        "drop table t purge",
        "alter table t drop partition (p=1) purge",
        "alter table t set tblproperties ('auto.purge'='true'); truncate table t",
        "dfs -rm -r -skipTrash ../home/warehouse/t",
    ] {
        assert!(trashed_by(statement).is_empty(), "{statement}");
    }
}

fn the_trash_is_emptied_after_a_day() {
    let sandbox = Sandbox::new();
    sandbox.hive(&format!("{TABLE} drop table t")).rows();
    let fresh = sandbox.files("../home/trash");
    sandbox.write("../home/trash/20200101T000000Z-1-0/data/old", "old");
    sandbox.hive(TABLE).rows();
    assert_eq!((fresh.len(), sandbox.files("../home/trash")), (1, fresh));
}

fn an_external_tables_files_outlive_it() {
    let sandbox = Sandbox::new();
    sandbox.write("logs/p=1/a", "x\n");
    sandbox.hive(
        "create database d; create external table d.e (s string) partitioned by (p int) location 'logs';
         msck repair table d.e; alter table d.e drop partition (p=1); msck repair table d.e;
         alter table d.e rename to d.f; drop database d cascade",
    ).rows();
    assert_eq!(sandbox.files("logs"), ["p=1/a"]);
}

fn protected_folders_are_never_deleted_or_overwritten() {
    let sandbox = Sandbox::new();
    let roles = [
        ("../user", "a home folder"),
        (".", "the working folder"),
        ("../tmp", "the temporary folder"),
        ("lake/tables", "the warehouse"),
        ("lake", "holds the warehouse"),
        ("../home", "holds"),
        ("..", "holds"),
    ];
    for (number, (folder, role)) in roles.into_iter().enumerate() {
        sandbox.write(format!("{folder}/kept"), "kept");
        sandbox.hive(&format!("create table t{number} (s string) location '{folder}'")).rows();
        for statement in [
            format!("insert overwrite local directory '{folder}' select 1"),
            format!("dfs -rm -r -skipTrash {folder}"),
            format!("dfs -rm -r {folder}/*"),
            format!("insert overwrite table t{number} values ('x')"),
            format!("truncate table t{number}"),
            format!("drop table t{number}"),
        ] {
            let outcome =
                sandbox.hive(&format!("set hive.metastore.warehouse.dir=lake/tables; {statement}"));
            outcome.assert_refused("refusing to delete or overwrite");
            outcome.assert_refused(role);
            assert!(sandbox.path(folder).join("kept").exists(), "{statement}");
        }
    }
}

fn a_link_is_no_way_round_the_protection() {
    let sandbox = Sandbox::new();
    sandbox.write("../user/kept", "kept");
    symlink(sandbox.path("../user"), sandbox.path("out")).unwrap();
    sandbox.hive("insert overwrite directory 'out' select 1").assert_refused("a home folder");
    sandbox.hive("dfs -rm -r out").rows();
    assert_eq!(sandbox.files("../user"), ["kept"]);
}

fn a_failed_statement_changes_none_of_its_targets() {
    let sandbox = Sandbox::new();
    sandbox.write("out/kept", "kept");
    sandbox.hive(&format!("{TABLE} create table strict (s string not null)")).rows();
    sandbox
        .hive(
            "from (select explode(array('a', null)) s) q insert overwrite table t select s, 1
         insert overwrite directory 'out' select s insert into strict select s",
        )
        .assert_refused("s is NULL");
    sandbox
        .hive("create table never as select assert_true(s = '') is null n from t")
        .assert_refused("ASSERT_TRUE");
    assert_eq!(sandbox.hive("select * from t; show tables").rows(), "precious\t1\nstrict\nt\n");
    assert_eq!(sandbox.files("out"), ["kept"]);
    assert_eq!(sandbox.files("../home/warehouse"), ["t/p=1/000000_0"]);
}

fn a_new_table_does_not_replace_the_files_at_its_location() {
    let sandbox = Sandbox::new();
    sandbox.write("out/kept", "kept");
    sandbox.hive("create table t location 'out' as select 1").assert_refused("non-empty directory");
    assert_eq!(sandbox.files("out"), ["kept"]);
}

fn a_folder_that_others_use_is_not_deleted() {
    let sandbox = Sandbox::new();
    let script =
        "alter table t add partition (p=2) location '.'; alter table t drop partition (p=2);
                  alter table t set tblproperties ('EXTERNAL'='TRUE'); alter table t rename to u";
    sandbox.hive(&format!("{TABLE} {script}")).rows();
    sandbox.hive("create table t as select 1").assert_refused("holds the files of default.u");
    assert_eq!(sandbox.hive("select * from u").rows(), "precious\t1\n");
}

fn a_value_that_would_break_its_row_is_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .hive("create table t (a string, b string) row format delimited fields terminated by ','")
        .rows();
    for row in [r"'a,b', 'c'", r"'a', 'b\nc'"] {
        sandbox.hive(&format!("insert into t values ({row})")).assert_refused("ESCAPED BY");
    }
    assert_eq!(sandbox.hive("insert into t values ('a', 'b,c'); select * from t").rows(), "a\tb\n");
    sandbox.hive(r"insert overwrite directory 'out' row format delimited fields terminated by ',' select 'a,b', 'c\nd'").rows();
    assert_eq!(fs::read_to_string(sandbox.path("out/000000_0")).unwrap(), "a,b,c\nd\n");
}

fn a_missing_folder_is_named() {
    let sandbox = Sandbox::new();
    sandbox.hive(TABLE).rows();
    fs::remove_dir_all(sandbox.path("../home/warehouse/t/p=1")).unwrap();
    let outcome = sandbox.hive("select count(*) from t");
    assert!(outcome.stderr.contains("/scratch/home/warehouse/t/p=1"), "{outcome:?}");
    assert_eq!(outcome.rows(), "0\n");
}

fn a_truncated_gzip_file_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.hive(
        "set hive.exec.compress.output=true; set mapred.output.compression.codec=org.apache.hadoop.io.compress.GzipCodec;
         create table t as select md5(cast(n as string)) s from (select posexplode(split(space(999), ' ')) as (n, x)) q",
    ).rows();
    let file = "../home/warehouse/t/000000_0.gz";
    let bytes = fs::read(sandbox.path(file)).unwrap();
    for length in [bytes.len() / 2, bytes.len() - 1] {
        sandbox.write(file, &bytes[..length]);
        sandbox.hive("select count(*) from t").assert_refused("000000_0.gz");
    }
}

fn secrets_are_masked_wherever_they_are_shown() {
    let sandbox = Sandbox::new();
    let properties = "('db.password'='hunter2', 'uri'='mongodb://ann:hunter2@localhost/x')";
    let script = format!(
        "set hive.cli.errors.ignore=true; set api.token=hunter2; set api.token;
         create database d with dbproperties {properties};
         create table t (a int) partitioned by (p int) tblproperties {properties};
         alter table t set serdeproperties {properties}; alter table t add partition (p=1);
         describe database extended d; show create database d; show create table t; show tblproperties t;
         describe formatted t; describe extended t; describe formatted t partition (p=1);
         create table t (a int) tblproperties {properties};
         create table u (a int) location 's3a://ann:hunter2@localhost/{}';",
        "long".repeat(50)
    );
    let outcome = sandbox.run(&["hive", "-v", "-e", &script]);
    assert_eq!(outcome.stderr.matches("FAILED").count(), 2, "{outcome:?}");
    assert!(outcome.stdout.contains("mongodb://ann:******@localhost/x"), "{outcome:?}");
    assert!(!format!("{outcome:?}").contains("hunter"), "{outcome:?}");
}

fn the_catalog_is_its_owners_alone() {
    let sandbox = Sandbox::new();
    sandbox.hive("show tables").rows();
    let mode = fs::metadata(sandbox.path("../home/catalog.db")).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
}

fn a_catalog_of_a_later_format_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.hive("show tables").rows();
    let path = sandbox.path("../home/catalog.db");
    rusqlite::Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    let before = fs::read(&path).unwrap();
    sandbox.hive("create table t (a int)").assert_refused("format version 99");
    assert_eq!(fs::read(&path).unwrap(), before);
}
