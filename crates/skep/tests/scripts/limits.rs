//! Generated scripts run at full size, and what passes a limit is refused.

use crate::sandbox::Sandbox;

crate::tests![
    ten_thousand_or_terms_run,
    ten_thousand_union_branches_run,
    ten_thousand_rows_of_values_run,
    nesting_runs_up_to_its_limit,
    chains_run_up_to_their_limit,
    endless_scripts_are_refused,
];

fn ten_thousand(term: impl Fn(usize) -> String, separator: &str) -> String {
    (1..=10_000).map(term).collect::<Vec<_>>().join(separator)
}

/// The numbers in a table, so that nothing about them is known before the query runs.
fn with_numbers() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.hive("create table numbers (n int); insert into numbers values (7), (20000)").rows();
    sandbox
}

fn ten_thousand_or_terms_run() {
    let terms = ten_thousand(|n| format!("n = {n}"), " or ");
    assert_eq!(with_numbers().hive(&format!("select n from numbers where {terms}")).rows(), "7\n");
}

fn ten_thousand_union_branches_run() {
    let branches = ten_thousand(|n| format!("select {n} n"), " union all ");
    assert_eq!(
        Sandbox::new().hive(&format!("select sum(n) from ({branches}) t")).rows(),
        "50005000\n"
    );
}

fn ten_thousand_rows_of_values_run() {
    let rows = ten_thousand(|n| format!("({n}, 'row {n}')"), ", ");
    let script = format!(
        "create table t (n int, s string); insert into t values {rows}; select sum(n), max(s) from t"
    );
    assert_eq!(Sandbox::new().hive(&script).rows(), "50005000\trow 9999\n");
}

fn nesting_runs_up_to_its_limit() {
    let sandbox = with_numbers();
    let calls =
        |depth| format!("select {}n{} from numbers", "abs(".repeat(depth), ")".repeat(depth));
    let queries = |depth| {
        format!(
            "select n from {}numbers{}",
            "(select n + 1 n from ".repeat(depth),
            ") t".repeat(depth)
        )
    };
    assert_eq!(sandbox.hive(&calls(390)).rows(), "7\n20000\n");
    assert_eq!(sandbox.hive(&queries(390)).rows(), "397\n20390\n");
    sandbox.hive(&calls(100_000)).assert_refused("more than 400 levels deep");
    sandbox.hive(&queries(100_000)).assert_refused("more than 400 levels deep");
}

fn chains_run_up_to_their_limit() {
    let sandbox = with_numbers();
    let sum = |terms: usize| format!("select n{} from numbers", " + n".repeat(terms - 1));
    assert_eq!(sandbox.hive(&sum(2000)).rows(), "14000\n40000000\n");
    sandbox.hive(&sum(100_000)).assert_refused("more than 2000 operations");
}

fn endless_scripts_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.hive("source script.hql").assert_refused("SOURCE each other more than 50 deep");
    sandbox.hive("set hivevar:a=1${a}; select ${a}").assert_refused("does one refer to itself?");
}
