//! Several runs on one home, and runs that are killed.
//!
//! No test sleeps and hopes. A run is held at a known point by a pipe that it waits on, or by the catalog's lock.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStderr, Stdio};
use std::time::Duration;

use crate::sandbox::Sandbox;

crate::tests![
    writers_to_one_partition_take_turns,
    runs_that_rewrite_one_table_lose_no_update,
    runs_that_update_one_table_lose_no_update,
    of_runs_that_race_for_a_new_home_one_announces_it,
    a_reader_keeps_the_old_rows_while_a_commit_waits,
    a_reader_does_not_wait_for_a_writer_that_is_staging,
    only_a_dead_runs_staging_is_cleared,
    a_kill_before_the_commit_leaves_the_old_directory,
    a_kill_among_moved_files_leaves_the_old_partitions,
    a_killed_insert_can_be_run_again,
    a_killed_change_or_compaction_leaves_the_old_rows,
    a_killed_rename_leaves_the_table_its_rows,
    temporary_tables_go_with_their_run,
];

/// A run in the background, which is killed if it is dropped.
struct Run {
    child: Child,
    messages: BufReader<ChildStderr>,
}

impl Run {
    fn start(sandbox: &Sandbox, script: &str) -> Self {
        let mut command = sandbox.skep(&["hive", "-e", script]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { messages: BufReader::new(child.stderr.take().unwrap()), child }
    }

    /// Stays in a `LOAD DATA`, with its turn and its staging folder, until the pipe that comes with it is closed.
    fn loading(sandbox: &Sandbox, pipe: &str, target: &str) -> (Self, File) {
        assert!(sandbox.command("mkfifo").arg(pipe).status().unwrap().success());
        let run = Self::start(sandbox, &format!("load data local inpath '{pipe}' {target}"));
        (run, File::options().write(true).open(sandbox.path(pipe)).unwrap())
    }

    /// Stays in a query of `t`, since it prints more than a pipe holds.
    fn reading(sandbox: &Sandbox) -> Self {
        let mut run = Self::start(sandbox, "select space(200000), s from t");
        run.child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        run
    }

    fn waiting(sandbox: &Sandbox, script: &str) -> Self {
        let mut run = Self::start(sandbox, script);
        let mut lines = run.messages.by_ref().lines();
        assert!(lines.any(|line| line.unwrap().starts_with("Waiting for another run")));
        run
    }

    /// Gives its output and its messages.
    fn finish(mut self) -> (String, String) {
        let output = std::io::read_to_string(self.child.stdout.take().unwrap()).unwrap();
        let messages = std::io::read_to_string(&mut self.messages).unwrap();
        assert!(self.child.wait().unwrap().success(), "{messages}");
        (output, messages)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// Kills the statement when it has moved `file` into place and has yet to tell the catalog.
fn kill_in_commit(sandbox: &Sandbox, statement: &str, file: &str) {
    let catalog = rusqlite::Connection::open(sandbox.path("../home/catalog.db")).unwrap();
    catalog.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut run = Run::start(sandbox, statement);
    while !sandbox.path("../home/warehouse").join(file).exists() {
        assert!(run.child.try_wait().unwrap().is_none(), "{:?}", run.finish());
        std::thread::sleep(Duration::from_millis(2));
    }
    drop(run);
}

fn with_table() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.hive("create table t (s string) partitioned by (p int); insert into t values ('old', 1), ('old', 2)").rows();
    sandbox
}

const OLD_ROWS: &str = "old\t1\nold\t2\n";

fn rows(sandbox: &Sandbox) -> String {
    sandbox.hive("select * from t").rows()
}

fn stagings(sandbox: &Sandbox) -> usize {
    let entries = walkdir::WalkDir::new(sandbox.path("..")).into_iter().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(".skep-staging-"))
        .count()
}

fn writers_to_one_partition_take_turns() {
    let sandbox = with_table();
    let (first, mut pipe) =
        Run::loading(&sandbox, "pipe", "overwrite into table t partition (p=1)");
    let second = Run::waiting(
        &sandbox,
        "insert overwrite table t partition (p=1) select concat(s, ', second') from t where p = 1",
    );
    sandbox.hive("insert overwrite table t partition (p=2) values ('at once')").rows();
    pipe.write_all(b"first\n").unwrap();
    drop(pipe);
    first.finish();
    second.finish();
    assert_eq!(rows(&sandbox), "first, second\t1\nat once\t2\n");
}

fn runs_that_rewrite_one_table_lose_no_update() {
    let sandbox = Sandbox::new();
    sandbox.hive("create table counter as select 0 n; create table log (n int)").rows();
    let script =
        "from counter insert overwrite table counter select n + 1 insert into log select n;
                  select count(*) from counter;"
            .repeat(5);
    for run in [(); 4].map(|()| Run::start(&sandbox, &script)) {
        assert_eq!(run.finish().0, "1\n".repeat(5));
    }
    assert_eq!(
        sandbox.hive("select * from counter; select count(distinct n) from log").rows(),
        "20\n20\n"
    );
}

fn runs_that_update_one_table_lose_no_update() {
    let sandbox = Sandbox::new();
    let create =
        "create transactional table counter (n int) stored as orc; insert into counter values (0)";
    sandbox.hive(create).rows();
    let script = "update counter set n = n + 1; select count(*) from counter; alter table counter compact 'major';";
    for run in [(); 3].map(|()| Run::start(&sandbox, &script.repeat(4))) {
        assert_eq!(run.finish().0, "1\n".repeat(4));
    }
    assert_eq!(sandbox.hive("select * from counter").rows(), "12\n");
}

fn of_runs_that_race_for_a_new_home_one_announces_it() {
    let sandbox = Sandbox::new();
    let script = "create table if not exists t (n int); insert into t values (1)";
    let messages =
        [(); 4].map(|()| Run::start(&sandbox, script)).map(|run| run.finish().1).concat();
    assert_eq!(messages.matches("Made a new, empty catalog").count(), 1, "{messages}");
    assert_eq!(sandbox.hive("select count(*) from t").rows(), "4\n");
}

fn a_reader_keeps_the_old_rows_while_a_commit_waits() {
    let sandbox = with_table();
    let reader = Run::reading(&sandbox);
    let writer = Run::waiting(&sandbox, "insert overwrite table t values ('new', 1), ('new', 2)");
    assert_eq!(reader.finish().0.split_whitespace().collect::<Vec<_>>(), ["old", "old"]);
    writer.finish();
    assert_eq!(rows(&sandbox), "new\t1\nnew\t2\n");
}

fn a_reader_does_not_wait_for_a_writer_that_is_staging() {
    let sandbox = with_table();
    let (_writer, mut pipe) =
        Run::loading(&sandbox, "pipe", "overwrite into table t partition (p=1)");
    pipe.write_all(b"half\n").unwrap();
    assert_eq!(rows(&sandbox), OLD_ROWS);
}

fn only_a_dead_runs_staging_is_cleared() {
    let sandbox = with_table();
    let (live, mut pipe) = Run::loading(&sandbox, "live", "into table t partition (p=3)");
    let (dead, mut dead_pipe) =
        Run::loading(&sandbox, "dead", "overwrite into table t partition (p=1)");
    dead_pipe.write_all(b"half\n").unwrap();
    drop(dead);
    assert_eq!(stagings(&sandbox), 2);
    assert_eq!(rows(&sandbox), OLD_ROWS);
    assert_eq!(stagings(&sandbox), 1);
    pipe.write_all(b"new\n").unwrap();
    drop(pipe);
    live.finish();
    assert_eq!(rows(&sandbox), format!("{OLD_ROWS}new\t3\n"));
    assert_eq!(stagings(&sandbox), 0);
}

fn a_kill_before_the_commit_leaves_the_old_directory() {
    let sandbox = with_table();
    sandbox.write("out/kept", "old");
    let _reader = Run::reading(&sandbox);
    let script = "from (select 'new' s) q insert overwrite directory 'out' select s insert into t select s, 1";
    drop(Run::waiting(&sandbox, script));
    assert_eq!(rows(&sandbox), OLD_ROWS);
    assert_eq!(sandbox.files("out"), ["kept"]);
    assert_eq!(stagings(&sandbox), 0);
}

fn a_kill_among_moved_files_leaves_the_old_partitions() {
    let sandbox = with_table();
    kill_in_commit(
        &sandbox,
        "insert overwrite table t values ('new', 1), ('new', 2), ('new', 3)",
        "t/p=3",
    );
    assert_eq!(rows(&sandbox), OLD_ROWS);
    assert_eq!(sandbox.files("../home/warehouse"), ["t/p=1/000000_0", "t/p=2/000000_0"]);
}

fn a_killed_insert_can_be_run_again() {
    let sandbox = with_table();
    let insert = "insert into t partition (p=3) values ('new')";
    kill_in_commit(&sandbox, insert, "t/p=3");
    sandbox.hive(insert).rows();
    assert_eq!(rows(&sandbox), format!("{OLD_ROWS}new\t3\n"));
}

fn a_killed_change_or_compaction_leaves_the_old_rows() {
    let sandbox = Sandbox::new();
    sandbox
        .hive(
            "create transactional table t (s string) partitioned by (p int) stored as orc;
             insert into t values ('new', 1), ('old', 2); update t set s = 'old' where p = 1",
        )
        .rows();
    let files = sandbox.files("../home/warehouse");
    let merge = "merge into t using (select explode(array(1, 3)) k) n on p = k
                 when matched then delete when not matched then insert values ('new', k)";
    for (statement, folder) in [
        ("update t set s = 'new'", "t/p=2/delta_0000003_0000003_0000"),
        ("delete from t", "t/p=1/delete_delta_0000003_0000003_0000"),
        (merge, "t/p=3"),
        ("alter table t partition (p=1) compact 'major'", "t/p=1/base_0000003"),
    ] {
        kill_in_commit(&sandbox, statement, folder);
        assert_eq!(rows(&sandbox), OLD_ROWS, "{statement}");
        assert_eq!(sandbox.files("../home/warehouse"), files, "{statement}");
    }
}

fn a_killed_rename_leaves_the_table_its_rows() {
    let sandbox = with_table();
    kill_in_commit(&sandbox, "alter table t rename to u", "u");
    assert_eq!(rows(&sandbox), OLD_ROWS);
    kill_in_commit(&sandbox, "alter table t partition (p=1) rename to partition (p=7)", "t/p=7");
    assert_eq!(rows(&sandbox), OLD_ROWS);
}

fn temporary_tables_go_with_their_run() {
    let sandbox = with_table();
    let create = "create temporary table mine as select 1 n;";
    assert_eq!(sandbox.hive(&format!("{create} select * from mine")).rows(), "1\n");
    assert_eq!(stagings(&sandbox), 0);
    let _reader = Run::reading(&sandbox);
    let killed = Run::waiting(&sandbox, &format!("{create} drop table t"));
    sandbox.hive("select * from mine").assert_refused("Table not found");
    drop(killed);
    assert_eq!(rows(&sandbox), OLD_ROWS);
    assert_eq!(stagings(&sandbox), 0);
}
