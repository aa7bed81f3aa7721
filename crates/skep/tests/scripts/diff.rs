//! `skep diff`.

use crate::sandbox::{Outcome, Sandbox};

crate::tests![
    every_format_equals_its_table,
    rows_are_counted_as_a_bag,
    a_key_shows_which_columns_changed,
    doubles_may_be_near,
    partitions_are_part_of_a_row,
    nothing_in_a_line_is_left_out,
    it_works_beyond_memory,
    what_cannot_be_compared_is_named,
];

fn diff(sandbox: &Sandbox, arguments: &str) -> Outcome {
    sandbox.run(&["diff"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

#[track_caller]
fn assert_differ(outcome: Outcome, lines: &[&str]) {
    assert!(
        outcome.status == Some(1) && lines.iter().all(|line| outcome.stdout.contains(line)),
        "{}{}",
        outcome.stdout,
        outcome.stderr
    );
}

fn every_format_equals_its_table() {
    let sandbox = Sandbox::new();
    let formats = ["textfile", "orc", "parquet", "avro", "sequencefile", "rcfile"];
    let copies = formats
        .map(|format| format!("create table t_{format} stored as {format} as select * from t;"));
    sandbox
        .hive(&format!(
            "create table t as select 1 id, 'a' s, 1.5BD d, array(1, 2) l, map('x', 1, 'y', 2) m, date '2024-01-31' `when`
             union all select 2, null, null, null, null, null; {}
             create table turned as select id, s, d, l, if(id = 1, map('y', 2, 'x', 1), null) m, `when` from t;",
            copies.concat()
        ))
        .rows();
    let before = sandbox.files("../home/warehouse");
    for format in formats {
        diff(&sandbox, &format!("t t_{format}")).rows();
        diff(&sandbox, &format!("../home/warehouse/t_{format} t_{format}")).rows();
    }
    diff(&sandbox, "../home/warehouse/t_orc ../home/warehouse/t_parquet").rows();
    diff(&sandbox, "../home/warehouse/t_textfile ../home/warehouse/t_avro").rows();
    diff(&sandbox, "../home/warehouse/t_rcfile ../home/warehouse/t_rcfile --like t_rcfile").rows();
    diff(&sandbox, "t turned").rows();
    assert_eq!(sandbox.files("../home/warehouse"), before);
}

fn rows_are_counted_as_a_bag() {
    let sandbox = Sandbox::new();
    sandbox.write("a/part-r-00000", "x\t1\nx\t1\n");
    sandbox.write("a/part-r-00001", "y\t2\n");
    sandbox.write("a/_SUCCESS", "");
    sandbox.write("it's${x}/000000_0", "y\u{1}2\nx\u{1}1\nx\u{1}1\n");
    sandbox.write("c.csv", "y,2\nx,1\ny,2\n");
    sandbox.write("empty/_SUCCESS", "");
    assert!(diff(&sandbox, "a it's${x}").rows().contains("They hold the same rows."));
    assert_differ(
        diff(&sandbox, "a c.csv"),
        &["2 the same, 1 only in A, 1 only in B", "Columns whose values differ: $0, $1"],
    );
    assert_differ(diff(&sandbox, "a empty"), &["0 the same, 3 only in A, 0 only in B"]);
}

fn a_key_shows_which_columns_changed() {
    let sandbox = Sandbox::new();
    sandbox
        .hive(
            "create table a (id int, name string, city string, n int); create table b (n bigint, id int, name string, city string, extra int);
             insert into a values (1, 'Ann', 'Ulm', 1), (2, 'Bo', null, 2), (3, 'Cy', 'Bern', 3), (null, 'Di', 'Graz', 4);
             insert into b values (1, 1, 'Ann', 'Ulm', 0), (2, 2, 'Bo', '', 0), (5, 5, 'Ed', 'Linz', 0), (4, null, 'Di', 'Wien', 0);",
        )
        .rows();
    let lines = [
        "1 the same, 2 changed, 1 only in A, 1 only in B",
        "Columns only in B: extra",
        "Changed in city: 2",
        "│ NULL │ Graz │ Wien │",
    ];
    assert_differ(diff(&sandbox, "a b --key ID"), &lines);
    assert_differ(diff(&sandbox, "a b --key id --ignore city,extra"), &["3 the same, 0 changed"]);
}

fn doubles_may_be_near() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "x\t0.30000000000000004\t1.0E10\nx\t2.5\t5.0\nx\t2.5\t5.0\n");
    sandbox.write(
        "b",
        "x\t2.5000000000001\t5.0\nx\t0.3\t1.00000000000001E10\nx\t2.4999999999999\t5.0\n",
    );
    assert_differ(diff(&sandbox, "a b"), &["3 only in A"]);
    diff(&sandbox, "a b --tolerance 1e-9").rows();
    assert_differ(diff(&sandbox, "a b --tolerance 1e-15"), &["3 only in A"]);
    sandbox
        .hive(
            "create table c as select 1 id, array(0.1D + 0.2D) l, double('NaN') n, double('Infinity') i;
             create table d as select 1 id, array(0.3D) l, double('NaN') n, 1e300D i;",
        )
        .rows();
    diff(&sandbox, "c d -t 1e-9 --ignore i").rows();
    assert_differ(diff(&sandbox, "c d -t 1e-9 -k id"), &["Changed in i: 1"]);
}

fn partitions_are_part_of_a_row() {
    let sandbox = Sandbox::new();
    sandbox
        .hive("create table t (a int) partitioned by (d int); insert into t values (1, 1), (2, 2);")
        .rows();
    sandbox.write("old/d=1/f", "2\n");
    sandbox.write("old/d=2/f", "1\n");
    sandbox.write("flat/f", "1\t1\n2\t2\n");
    diff(&sandbox, "../home/warehouse/t t").rows();
    diff(&sandbox, "flat t").rows();
    for other in ["t", "../home/warehouse/t"] {
        assert_differ(
            diff(&sandbox, &format!("old {other}")),
            &["2 only in A", "Each column has the same values"],
        );
    }
}

fn nothing_in_a_line_is_left_out() {
    let sandbox = Sandbox::new();
    let start = "1\t2\n".repeat(100_000);
    sandbox.write("a", format!("{start}1\t2\tx\n"));
    sandbox.write("b", format!("{start}1\t2\ty\n"));
    assert_differ(diff(&sandbox, "a b"), &["1 only in A"]);
}

fn it_works_beyond_memory() {
    let sandbox = Sandbox::new();
    let line = |id: u32, value: u32| format!("{id}\t{value}\n");
    sandbox.write("a", (0..20_000).map(|id| line(id, id)).collect::<String>());
    sandbox.write("b", (0..20_000).rev().map(|id| line(id, id + id % 2)).collect::<String>());
    let outcome =
        sandbox.finish(sandbox.skep(&["diff", "a", "b", "-k", "0"]).env("SKEP_MEMORY", "1"));
    assert_differ(outcome, &["10000 the same, 10000 changed, 0 only in A", "Changed in $1: 10000"]);
}

fn what_cannot_be_compared_is_named() {
    let sandbox = Sandbox::new();
    sandbox.hive("create table t (id int); create table both_ways (id int)").rows();
    sandbox.write("both_ways/f", "1\n");
    for (arguments, words) in [
        ("t nowhere", "no such path either"),
        ("t ./nowhere", "does not exist"),
        ("t t --key idd", "did you mean 'id'?"),
        ("t both_ways", "both a table and a path"),
        ("t t --tolerance much", "such as 1e-9"),
    ] {
        let outcome = diff(&sandbox, arguments);
        assert!(outcome.status == Some(2) && outcome.stderr.contains(words), "{outcome:?}");
    }
}
