//! Scripts as child processes: how they are found, and what happens when they misbehave.

use std::fs;

use crate::sandbox::{Outcome, Sandbox, python2};

crate::tests![
    a_failure_shows_its_status_and_last_messages_and_commits_nothing,
    a_killed_script_fails_the_statement,
    stopping_early_fails_unless_it_is_allowed,
    a_flood_of_messages_loses_no_rows,
    a_script_that_never_ends_is_stopped_by_limit,
    a_script_that_writes_before_it_reads_does_not_hang,
    reducers_set_the_number_of_scripts_and_files,
    python_2_runs_through_the_setting,
    a_missing_or_too_new_interpreter_names_the_setting,
    a_script_saved_on_windows_runs,
    archives_are_unpacked_beside_the_script,
    resources_are_listed_and_deleted,
    missing_resources_are_named,
];

/// Far more than a pipe holds.
const ROWS: usize = 100_000;

const PYTHON_2: &str = "import sys\nfor line in sys.stdin:\n    print int(line) / 2\n";

/// Runs `statements` with a table `numbers` of one column `n`.
fn run(sandbox: &Sandbox, statements: &str) -> Outcome {
    sandbox.write("numbers/all", (0..ROWS).map(|n| format!("{n}\n")).collect::<String>());
    let table =
        "CREATE EXTERNAL TABLE IF NOT EXISTS numbers (n INT) LOCATION '${system:user.dir}/numbers'";
    sandbox.hive(&format!("{table};\n{statements}"))
}

/// Counts the rows that a shell script gives for all the numbers.
fn count_through(script: &str, settings: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("step.sh", script);
    let query = "SELECT count(*) FROM (SELECT TRANSFORM(n) USING 'sh step.sh' AS n FROM numbers) t";
    run(&sandbox, &format!("{settings} {query}"))
}

fn a_failure_shows_its_status_and_last_messages_and_commits_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("step.sh", "cat; echo 'disk on fire' >&2; exit 3");
    let outcome = run(
        &sandbox,
        "CREATE TABLE kept AS SELECT 'old' n;
         INSERT OVERWRITE TABLE kept SELECT TRANSFORM(n) USING 'sh step.sh' AS n FROM numbers",
    );
    outcome.assert_refused(
        "'sh step.sh' failed with exit status: 3; its last messages were:\ndisk on fire",
    );
    assert_eq!(sandbox.hive("SELECT * FROM kept").rows(), "old\n");
}

fn a_killed_script_fails_the_statement() {
    count_through("head -n 5; kill -9 $$", "").assert_refused("SIGKILL");
}

fn stopping_early_fails_unless_it_is_allowed() {
    let setting = "hive.exec.script.allow.partial.consumption";
    count_through("head -n 5", "").assert_refused(setting);
    assert_eq!(count_through("head -n 5", &format!("SET {setting}=true;")).rows(), "5\n");
    count_through("head -n 5; exit 1", &format!("SET {setting}=true;"))
        .assert_refused("exit status: 1");
}

fn a_flood_of_messages_loses_no_rows() {
    let outcome = count_through("yes noise | head -n 300000 >&2; cat", "");
    assert!(outcome.stderr.len() < 200_000 && outcome.stderr.contains("not shown"));
    assert_eq!(outcome.rows(), format!("{ROWS}\n"));
}

fn a_script_that_never_ends_is_stopped_by_limit() {
    let outcome =
        run(&Sandbox::new(), "SELECT TRANSFORM(n) USING 'yes' AS line FROM numbers LIMIT 2");
    assert_eq!(outcome.rows(), "y\ny\n");
}

fn a_script_that_writes_before_it_reads_does_not_hang() {
    assert_eq!(count_through(&format!("seq {ROWS}; cat"), "").rows(), format!("{}\n", 2 * ROWS));
}

fn reducers_set_the_number_of_scripts_and_files() {
    for (setting, clause) in [("mapred.reduce.tasks", "CLUSTER"), ("mapreduce.job.reduces", "SORT")]
    {
        let sandbox = Sandbox::new();
        let statements = format!(
            "SET {setting}=3;
             INSERT OVERWRITE LOCAL DIRECTORY 'out'
             SELECT TRANSFORM(k) USING 'uniq' AS k FROM (SELECT n % 100 k FROM numbers {clause} BY k) t"
        );
        run(&sandbox, &statements).rows();
        let files = fs::read_dir(sandbox.path("out")).unwrap();
        let files: Vec<String> =
            files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
        let keys: Vec<Vec<u32>> = files
            .iter()
            .map(|file| file.lines().map(|key| key.parse().unwrap()).collect())
            .collect();
        assert_eq!((keys.len(), keys.concat().len()), (3, 100));
        assert!(keys.iter().all(|keys| keys.is_sorted()));
    }
}

fn python_2_runs_through_the_setting() {
    let sandbox = Sandbox::new();
    sandbox.write("bare.py", PYTHON_2);
    sandbox.write("direct.py", format!("#!/opt/gone/bin/python\n{PYTHON_2}"));
    sandbox.write("env.py", format!("#!/usr/bin/env python\n{PYTHON_2}"));
    sandbox.write("wrapper.sh", "python bare.py\n");
    let commands =
        ["python bare.py", "/usr/bin/python bare.py", "direct.py", "./env.py", "wrapper.sh"];
    let queries = commands.map(|command| format!("SELECT TRANSFORM(7) USING '{command}' AS half;"));
    let script = format!(
        "SET skep.interpreter.python={}; ADD FILES *.py *.sh; {}",
        python2(),
        queries.concat()
    );
    assert_eq!(sandbox.hive(&script).rows(), "3\n".repeat(commands.len()));
}

fn a_missing_or_too_new_interpreter_names_the_setting() {
    let sandbox = Sandbox::new();
    sandbox.write("half.py", format!("#!/opt/gone/bin/python\n{PYTHON_2}"));
    for command in ["half.py", "python3 half.py"] {
        let outcome = sandbox
            .hive(&format!("ADD FILE half.py; SELECT TRANSFORM(7) USING '{command}' AS half"));
        outcome.assert_refused("SET skep.interpreter.python=");
    }
}

fn a_script_saved_on_windows_runs() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "up.pl",
        "#!/usr/bin/perl -w\r\nwhile (<>) {\r\n  chomp;\r\n  print uc, \"\\r\\n\";\r\n}\r\n",
    );
    let outcome = sandbox.hive("ADD FILE up.pl; SELECT TRANSFORM('a', 'b') USING 'up.pl' AS x, y");
    assert_eq!(outcome.rows(), "A\tB\n");
}

fn archives_are_unpacked_beside_the_script() {
    let sandbox = Sandbox::new();
    sandbox.write("lists/words", "one\n");
    sandbox.finish(sandbox.command("tar").args(["czf", "lists.tar.gz", "lists"])).rows();
    let outcome = sandbox.hive(
        "ADD ARCHIVES lists.tar.gz lists.tar.gz#short;
         SELECT TRANSFORM(1) USING 'cat lists.tar.gz/lists/words short/lists/words' AS word",
    );
    assert_eq!(outcome.rows(), "one\none\n");
    assert_eq!(fs::read_dir(sandbox.path("../tmp")).unwrap().count(), 0, "copies are left behind");
}

fn resources_are_listed_and_deleted() {
    let sandbox = Sandbox::new();
    ["a.txt", "b.txt", "c.jar"].iter().for_each(|name| sandbox.write(name, ""));
    let outcome = sandbox.hive("ADD FILES *.txt; ADD JAR c.jar; DELETE FILE a.txt; LIST FILES; LIST JARS; DELETE JARS; LIST JARS");
    assert_eq!(outcome.rows(), "/scratch/work/b.txt\n/scratch/work/c.jar\n");
}

fn missing_resources_are_named() {
    let sandbox = Sandbox::new();
    sandbox.hive("ADD FILE nowhere.py").assert_refused("nowhere.py does not exist");
    sandbox.hive("ADD JAR mine.jar").assert_refused("mine.jar does not exist");
    sandbox.hive("SELECT TRANSFORM(1) USING 'nowhere.py'").assert_refused("ADD FILE");
    let outcome = sandbox.hive("ADD JAR hdfs:///lib/esri-geometry-api.jar; SELECT 1");
    assert!(outcome.stderr.contains("was not found"), "{outcome:?}");
    assert_eq!(outcome.rows(), "1\n");
}
