//! What a scheduler needs, with the command lines that Airflow's Hive and Pig hooks make.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::sandbox::Sandbox;

crate::tests![
    the_hive_hook_s_commands_run,
    diagnostics_are_utf8,
    sigterm_cancels_hive_cleanly,
    sigterm_cancels_beeline_cleanly,
    sigterm_cancels_pig_cleanly,
];

fn the_hive_hook_s_commands_run() {
    let sandbox = Sandbox::new();
    sandbox.write("job.hql", "USE default;\nSELECT '${hiveconf:airflow.ctx.dag_id}' AS dag;\n");
    let settings = [
        "airflow.ctx.dag_id=daily",
        "airflow.ctx.dag_email=",
        "mapred.job.name=Airflow HiveOperator task",
        "tez.queue.name=q",
    ];
    for program in [
        &["hive"][..],
        &["beeline", "-u", "\"jdbc:hive2:///default;auth=none\"", "-n", "ann", "-p", "x"],
    ] {
        let mut command = sandbox.skep(program);
        command.args(settings.iter().flat_map(|setting| ["-hiveconf", setting]));
        assert!(sandbox.finish(command.args(["-f", "job.hql"])).rows().contains("daily"));
    }
}

fn diagnostics_are_utf8() {
    let sandbox = Sandbox::new();
    sandbox.write("data/rows", b"caf\xe9\n");
    sandbox.write("fail.sh", b"printf 'na\\357ve' >&2; exit 1");
    sandbox.write("a.hql", b"CREATE EXTERNAL TABLE t (n INT) LOCATION '${system:user.dir}/data'; SELECT n FROM t;\nSELECT TRANSFORM(n) USING 'sh fail.sh' FROM t; -- \xe9");
    sandbox.write("a.pig", b"a = LOAD 'data' AS (n:int); b = STREAM a THROUGH `sh fail.sh`; STORE b INTO 'out'; -- \xe9");
    for arguments in [["hive", "-f", "a.hql"], ["pig", "-f", "a.pig"]] {
        let output = sandbox.skep(&arguments).output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains("na\u{fffd}ve"));
    }
}

/// Stops the run once its script `slow.sh` has started.
fn terminate(sandbox: &Sandbox, arguments: &[&str]) {
    let (mark, warehouse) = (sandbox.path("started"), sandbox.files("../home/warehouse"));
    sandbox.write(
        "slow.sh",
        format!("echo $$ >{0}.new; mv {0}.new {0}; exec sleep 600", mark.display()),
    );
    let mut child = sandbox.skep(arguments).stderr(Stdio::null()).spawn().unwrap();
    while !mark.exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(Command::new("kill").arg(child.id().to_string()).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    let script = std::fs::read_to_string(mark).unwrap();
    let state =
        Command::new("ps").args(["-o", "stat=", "-p", script.trim()]).output().unwrap().stdout;
    assert!(state.is_empty() || state.trim_ascii().starts_with(b"Z"), "the script lives on");
    assert_eq!(sandbox.files("../home/warehouse"), warehouse);
    assert_eq!((sandbox.files("../home/staging"), sandbox.files("../tmp")), (vec![], vec![]));
}

fn hive_job() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.hive("CREATE TABLE t AS SELECT 'old' x").rows();
    let job = "SET hive.cli.errors.ignore=true; CREATE TEMPORARY TABLE own AS SELECT 1 n;
               INSERT OVERWRITE TABLE t SELECT TRANSFORM(x) USING 'sh slow.sh' AS (x) FROM t; DROP TABLE t;";
    sandbox.write("job.hql", job);
    sandbox
}

fn sigterm_cancels_hive_cleanly() {
    terminate(&hive_job(), &["hive", "-f", "job.hql"]);
}

fn sigterm_cancels_beeline_cleanly() {
    terminate(&hive_job(), &["beeline", "-u", "jdbc:hive2://", "--force", "-f", "job.hql"]);
}

fn sigterm_cancels_pig_cleanly() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "1\n");
    sandbox.write(
        "job.pig",
        "a = LOAD 'in'; b = STREAM a THROUGH `sh slow.sh`; STORE b INTO 'out';\nrmf in\n",
    );
    terminate(&sandbox, &["pig", "-x", "local", "-f", "job.pig"]);
    assert!(sandbox.path("in").exists() && !sandbox.path("out").exists());
}
