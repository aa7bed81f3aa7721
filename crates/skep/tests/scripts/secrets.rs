//! A secret that is planted in a table's properties and in a setting shows up nowhere.

use std::os::unix::fs::MetadataExt;

use crate::sandbox::Sandbox;
use crate::shell::Screen;

crate::tests![
    nothing_prints_or_exports_it,
    the_history_lacks_it_and_is_private,
    spill_files_are_private
];

const SECRET: &str = "Tr0ub4dor";

const PLANT: &str = "set fs.s3a.secret.key=Tr0ub4dor; set hivevar:db_password=Tr0ub4dor;
    set my.address=mongodb://ann:Tr0ub4dor@127.0.0.1:1/db;
    create table t (a int) partitioned by (d int)
    row format serde 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' with serdeproperties ('api.token' = 'Tr0ub4dor')
    tblproperties ('mongo.passwd' = 'Tr0ub4dor', 'origin' = 'jdbc:mysql://127.0.0.1/db?user=ann&password=Tr0ub4dor');";

#[track_caller]
fn assert_hidden(text: &str) {
    let leaks: Vec<&str> = text.lines().filter(|line| line.contains(SECRET)).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}

fn nothing_prints_or_exports_it() {
    let sandbox = Sandbox::new();
    let script = format!(
        "set hive.cli.errors.ignore=true; {PLANT} insert into t values (1, 1);
         set; set -v; set fs.s3a.secret.key; set hivevar:db_password; set my.address; set env:MY_TOKEN;
         show create table t; show tblproperties t; show tblproperties t('mongo.passwd'); show table extended like t;
         describe formatted t; describe extended t; describe formatted t partition (d=1); describe extended t partition (d=1);
         create database s with dbproperties ('password' = 'Tr0ub4dor'); describe database extended s; show create database s;
         explain extended select * from t; explain analyze select * from t; export table t to 'exported';
         create tabel u (a int) tblproperties ('mongo.passwd' = 'Tr0ub4dor');
         create table u (a int) tblproperties ('mongo.passwd' = '${{db_password}}') nonsense;
         create table u (a int) tblproperties ('mongo.passwd' 'Tr0ub4dor');
         load data inpath 'ftp://ann:Tr0ub4dor@127.0.0.1:1/x' into table t partition (d=1);
         !no-such-program mongodb://ann:Tr0ub4dor@127.0.0.1:1/db;
         set hive.ddl.output.format=json; describe formatted t; describe extended t; show table extended like t;"
    );
    sandbox.write("a.hql", script);
    sandbox.write("b.pig", "set fs.s3a.secret.key 'Tr0ub4dor'\nset\na = load 'ftp://ann:Tr0ub4dor@127.0.0.1:1/x'; explain a;");
    sandbox.write("c.sh", "beeline -n ann -p Tr0ub4dor --hiveconf my.password=Tr0ub4dor -f a.hql\nhive --password=Tr0ub4dor");
    sandbox.write("conf/hive-site.xml", "<configuration><property name='javax.jdo.option.ConnectionPassword' value='Tr0ub4dor'/></configuration>");
    let commands = [
        "hive --rehearse -f a.hql",
        "hive -v -f a.hql",
        "pig b.pig",
        "check .",
        "check . --format json",
        "check . --format html",
        "diff t exported",
        "diff t ftp://ann:Tr0ub4dor@127.0.0.1:1/x",
        "doctor",
    ];
    let mut printed = String::new();
    for command in commands {
        let mut command = sandbox.skep(&command.split(' ').collect::<Vec<_>>());
        let outcome = sandbox.finish(command.env("HIVE_CONF_DIR", "conf").env("MY_TOKEN", SECRET));
        printed.extend([outcome.stdout, outcome.stderr]);
    }
    assert!(
        printed.contains("'mongo.passwd'='******'") && printed.contains("fs.s3a.secret.key=******")
    );
    assert_hidden(&printed);
    assert_hidden(&std::fs::read_to_string(sandbox.path("exported/_metadata")).unwrap());
}

fn the_history_lacks_it_and_is_private() {
    let sandbox = Sandbox::new();
    for (language, typed) in [
        ("hive", PLANT.replace('\n', " ")),
        ("pig", "set fs.s3a.secret.key 'Tr0ub4dor'".to_owned()),
    ] {
        let mut screen = Screen::open(&sandbox, &format!("skep {language}"));
        screen.enter(&format!("{typed}\r"));
        screen.quit();
        let file = sandbox.path(format!("../home/{language}_history"));
        let history = std::fs::read_to_string(&file).unwrap();
        assert!(history.contains("set fs.s3a.secret.key"));
        assert_hidden(&history);
        assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o600);
    }
}

/// They have no names, so a script that runs while they are open looks at those that its parent holds.
fn spill_files_are_private() {
    let sandbox = Sandbox::new();
    sandbox.write("look.sh", r#"for file in /proc/$PPID/fd/*; do case $(readlink "$file") in "$TMPDIR"/*) stat -Lc '%a %h' "$file";; esac; done; cat >/dev/null"#);
    let query = "select transform(n) using 'sh look.sh' as line
        from (select posexplode(split(space(50000), ' ')) as (n, blank) distribute by n sort by n desc) sorted";
    let modes =
        sandbox.finish(sandbox.skep(&["hive", "-S", "-e", query]).env("SKEP_MEMORY", "1")).rows();
    assert!(
        !modes.is_empty()
            && modes.lines().all(|line| line.starts_with("600 ") || line.ends_with(" 0")),
        "{modes}"
    );
}
