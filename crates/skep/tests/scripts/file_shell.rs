//! `skep fs` under its three names, and a cluster's paths mapped to folders.

use crate::sandbox::{Sandbox, binary};

crate::tests![
    links_named_hadoop_and_hdfs_run_the_file_shell,
    the_status_tells_a_failure_from_a_misuse,
    mapped_paths_serve_every_command,
];

fn links_named_hadoop_and_hdfs_run_the_file_shell() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "one\n");
    let run = |name: &str, arguments: &[&str]| {
        _ = std::os::unix::fs::symlink(binary(), sandbox.path(name));
        sandbox.finish(sandbox.command(sandbox.path(name)).args(arguments))
    };
    run("hadoop", &["fs", "-mkdir", "-p", "in/today"]).rows();
    run("hadoop", &["fs", "-put", "notes.txt", "in/today"]).rows();
    assert_eq!(run("hdfs", &["dfs", "-cat", "in/*/notes.txt"]).rows(), "one\n");
    assert!(
        run("hadoop", &["jar", "job.jar"]).stderr.contains("hadoop jar is not supported by skep")
    );
}

fn the_status_tells_a_failure_from_a_misuse() {
    let sandbox = Sandbox::new();
    let run = |arguments: &[&str]| {
        let output = sandbox.skep(arguments).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(run(&["fs", "-test", "-d", "."]), (0, String::new()));
    assert_eq!(run(&["fs", "-test", "-e", "gone"]), (1, String::new()));
    assert_eq!(
        run(&["fs", "-cat", "gone"]),
        (1, "cat: `gone': No such file or directory\n".to_owned())
    );
    assert_eq!(run(&["fs", "-cat"]).0, 255);
    assert_eq!(run(&["fs", "-lss"]).0, 255);
}

fn mapped_paths_serve_every_command() {
    let sandbox = Sandbox::new();
    sandbox.write("copy/sales/rows", "7\n");
    let map = format!("hdfs://old:8020/user={}", sandbox.path("copy").display());
    let run =
        |arguments: &[&str]| sandbox.finish(sandbox.skep(arguments).env("SKEP_PATH_MAP", &map));
    let hive = "create external table sales (n int) location 'hdfs://old:8020/user/sales';
        insert overwrite directory 'hdfs://old:8020/user/doubled' select n * 2 from sales";
    run(&["hive", "-e", hive]).rows();
    assert_eq!(run(&["fs", "-cat", "hdfs://old:8020/user/doubled/*"]).rows(), "14\n");
    assert_eq!(
        run(&["pig", "-e", "a = load 'hdfs://old:8020/user/sales'; dump a;"]).rows(),
        "(7)\n"
    );
    run(&["hive", "-e", "dfs -ls hdfs:///user"]).assert_refused("SKEP_PATH_MAP");
}
