//! The options of `skep hive`, where its settings come from, and how it treats its streams.

use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use crate::sandbox::{Sandbox, binary};

crate::tests![
    progress_goes_to_standard_error_unless_silent,
    verbose_prints_each_statement,
    variables_have_every_spelling,
    a_script_may_come_on_standard_input,
    a_link_named_hive_is_the_hive_command,
    later_sources_of_settings_win,
    init_files_replace_hiverc,
    a_session_may_start_in_a_database,
    scripts_run_however_they_were_saved,
    a_script_in_another_encoding_is_named,
    a_value_may_touch_its_option,
    a_failure_stops_the_script_unless_ignored,
    bad_arguments_are_named,
    a_closed_pipe_is_no_failure,
    secrets_are_not_listed,
];

fn progress_goes_to_standard_error_unless_silent() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.run(&["hive", "-e", "select 1, null"]);
    assert!(outcome.stderr.contains("OK\nTime taken: "), "{outcome:?}");
    assert!(outcome.stderr.ends_with(" seconds, Fetched: 1 row(s)\n"), "{outcome:?}");
    assert_eq!(outcome.rows(), "1\tNULL\n");
    assert_eq!(sandbox.run(&["hive", "-S", "-e", "select 1"]).stderr, "");
}

fn verbose_prints_each_statement() {
    assert_eq!(
        Sandbox::new().run(&["hive", "-v", "-e", "set a=1; select 2"]).rows(),
        "set a=1\nselect 2\n2\n"
    );
}

fn variables_have_every_spelling() {
    let sandbox = Sandbox::new();
    let query = "select '${a}', '${hivevar:b}', '${c}', '${hiveconf:d}', '${system:e}', '${env:F}'";
    let mut command =
        sandbox.skep(&["hive", "-d", "a=1", "--define", "b=x=y", "--hivevar=c=", "-e", query]);
    command.args(["-hiveconf", "d=4", "--hiveconf", "e=5"]).env("F", "6");
    assert_eq!(sandbox.finish(&mut command).rows(), "1\tx=y\t\t4\t5\t6\n");
}

fn a_script_may_come_on_standard_input() {
    let sandbox = Sandbox::new();
    sandbox.write("input", "select 1;\nselect\n2");
    let input = File::open(sandbox.path("input")).unwrap();
    assert_eq!(sandbox.finish(sandbox.skep(&["hive"]).stdin(input)).rows(), "1\n2\n");
}

fn a_link_named_hive_is_the_hive_command() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(binary(), sandbox.path("hive")).unwrap();
    assert_eq!(
        sandbox.finish(sandbox.command(sandbox.path("hive")).args(["-e", "select 7"])).rows(),
        "7\n"
    );
}

fn later_sources_of_settings_win() {
    let sandbox = Sandbox::new();
    let property =
        |name| format!("<property><name>{name}</name><value>site ${{env:F}}</value></property>");
    sandbox.write(
        "conf/hive-site.xml",
        format!("<configuration>{}</configuration>", ["a", "b", "c"].map(property).concat()),
    );
    sandbox.write("conf/.hiverc", "set c=rc;");
    let mut command = sandbox.skep(&[
        "hive",
        "--hiveconf",
        "b=line",
        "--hiveconf",
        "c=line",
        "-e",
        "set a; set b; set c",
    ]);
    command.env("HIVE_CONF_DIR", "conf").env("F", "6");
    assert_eq!(sandbox.finish(&mut command).rows(), "a=site 6\nb=line\nc=rc\n");
    sandbox.write("conf/hive-site.xml", "<configuration><property></configuration>");
    sandbox.finish(&mut command).assert_refused("conf/hive-site.xml");
}

fn init_files_replace_hiverc() {
    let sandbox = Sandbox::new();
    sandbox.write("../user/.hiverc", "set a=rc;");
    sandbox.write("one.hql", "set b=1;");
    sandbox.write("two.hql", "set b=${hiveconf:b}2;");
    assert_eq!(sandbox.run(&["hive", "-e", "set a"]).rows(), "a=rc\n");
    let outcome = sandbox.run(&["hive", "-i", "one.hql", "-i", "two.hql", "-e", "set a; set b"]);
    assert_eq!(outcome.rows(), "a is undefined\nb=12\n");
}

fn a_session_may_start_in_a_database() {
    let sandbox = Sandbox::new();
    sandbox.hive("create database sales").rows();
    assert_eq!(
        sandbox.run(&["hive", "--database", "Sales", "-e", "select current_database()"]).rows(),
        "sales\n"
    );
    sandbox.run(&["hive", "--database", "sails", "-e", "select 1"]).assert_refused("sails");
}

fn scripts_run_however_they_were_saved() {
    let sandbox = Sandbox::new();
    let clean = "-- it's; a comment\nset hivevar:x=é;\n/* and;\n it's */ select '${x}',\n 'a\nb';\nset x;\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean.to_owned(),
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace(' ', "\u{a0}"),
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        sandbox.write("saved.hql", saved);
        assert_eq!(sandbox.run(&["hive", "-f", "saved.hql"]).rows(), "é\ta\nb\nx=é\n");
    }
}

fn a_script_in_another_encoding_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("latin.hql", b"-- caf\xe9\nselect 1;\nselect 'caf\xe9';");
    let outcome = sandbox.run(&["hive", "-S", "-f", "latin.hql"]);
    assert!(outcome.stderr.contains("latin.hql:3 has bytes that are not UTF-8"), "{outcome:?}");
    assert_eq!(outcome.rows(), "1\ncaf\u{fffd}\n");
}

fn a_value_may_touch_its_option() {
    assert_eq!(
        Sandbox::new().run(&["hive", "-da=1", "-define", "b=2", "-eselect ${a}=${b}"]).rows(),
        "false\n"
    );
}

fn a_failure_stops_the_script_unless_ignored() {
    let sandbox = Sandbox::new();
    let stopped = sandbox.hive("select 1; !false; select 2");
    stopped.assert_refused("FAILED");
    assert_eq!(stopped.stdout, "1\n");
    assert_eq!(
        sandbox.hive("set hive.cli.errors.ignore=true; !false; select 2; quit; select 3").rows(),
        "2\n"
    );
}

fn bad_arguments_are_named() {
    let sandbox = Sandbox::new();
    let cases: [(&[&str], &str); 7] = [
        (&["hyve"], "unrecognized subcommand 'hyve'"),
        (&["hive", "--hivecnof", "a=1"], "did you mean '--hiveconf'?"),
        (&["hive", "-e"], "-e needs a value"),
        (&["hive", "--hivevar", "a"], "expected NAME=VALUE"),
        (&["hive", "-e", "select 1", "-f", "a.hql"], "only one -e or -f"),
        (&["hive", "-f", "missing.hql"], "cannot read /scratch/work/missing.hql"),
        (&["hive", "--hiveconf", "mapred.reduce.tasks=many"], "must be a whole number"),
    ];
    for (arguments, words) in cases {
        sandbox.run(arguments).assert_refused(words);
    }
}

fn a_closed_pipe_is_no_failure() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.skep(&[
        "hive",
        "-S",
        "-e",
        "select explode(split(repeat('a line,', 200000), ',')); select 1; dfs -touchz reached",
    ]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 7]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert!(sandbox.path("reached").exists());
}

fn secrets_are_not_listed() {
    let rows = Sandbox::new()
        .hive("set db.password=hunter2; set db.user=ann; set; set db.password")
        .rows();
    assert!(
        rows.contains("db.user=ann\n")
            && rows.contains("db.password=")
            && !rows.contains("hunter2")
    );
}
