//! Each example, run as its first lines say, prints its `expected.out`.

use crate::sandbox::{Sandbox, python2, repository};

crate::tests![
    busiest_routes,
    edits_in_period,
    overdue_loans,
    revisions_in_period,
    trip_lengths,
    weekday_function
];

/// Runs the example twice, since users do.
fn check(name: &str, command_line: &str) {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository().join("examples"), "examples");
    let build = sandbox.path(format!("examples/{name}/build"));
    if build.exists() {
        sandbox.finish(sandbox.command("sh").arg(build)).rows();
    }
    let expected =
        std::fs::read_to_string(sandbox.path(format!("examples/{name}/expected.out"))).unwrap();
    for _ in 0..2 {
        assert_eq!(sandbox.run(&command_line.split(' ').collect::<Vec<_>>()).rows(), expected);
    }
}

fn revisions_in_period() {
    let command_line = "pig -param_file examples/revisions-in-period/march.params examples/revisions-in-period/revisions.pig";
    check("revisions-in-period", command_line);
}

fn trip_lengths() {
    check("trip-lengths", "hive -f examples/trip-lengths/trips.hql");
}

fn busiest_routes() {
    check("busiest-routes", "hive -f examples/busiest-routes/routes.hql");
}

fn edits_in_period() {
    let command_line = "hive -f examples/edits-in-period/edits.hql -hiveconf from=2024-03-01 -hiveconf until=2024-04-01";
    check("edits-in-period", command_line);
}

fn overdue_loans() {
    let setting = format!("skep.interpreter.python={}", python2());
    check(
        "overdue-loans",
        &format!("hive -f examples/overdue-loans/loans.hql --hiveconf {setting}"),
    );
}

fn weekday_function() {
    check("weekday-function", "hive -f examples/weekday-function/deliveries.hql");
}
