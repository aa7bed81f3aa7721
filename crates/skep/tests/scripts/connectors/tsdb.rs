//! Baidu TSDB, against the stand-in. The official SDK writes the points.

use super::{NO_PUSHDOWN, check_example, launcher, python, selections};
use crate::sandbox::{Outcome, Sandbox, repository};
use crate::servers::{Server, free_port};

crate::tests![
    the_example,
    the_sdk_reads_the_same_pages,
    filters_are_sent_and_change_no_result,
    a_failed_page_is_asked_for_again,
    a_wrong_page_is_an_error,
    mistakes_are_named_without_the_keys,
];

const KNOTS: &str = "SELECT knots FROM ferry";
const ALL_KNOTS: &str = "0\n0\n0\n2\n4\n9\n11\n3\n0\n7\n8\n0\n5\n";

struct Tsdb {
    server: Server,
    port: u16,
    sandbox: Sandbox,
}

impl Tsdb {
    /// With the points of the example, in pages of three rows.
    fn start(faults: &[&str]) -> Tsdb {
        let (python, sandbox, port) = (python(), Sandbox::new(), free_port());
        let mut command = sandbox.command(&python);
        command.arg(launcher("tsdb.py")).args([
            ".",
            &port.to_string(),
            "--page-size=3",
            "--faults",
        ]);
        let server = Server::start(command.args(faults)).wait_for_log("Waiting");
        let upload = repository().join("examples/sensor-readings/upload.py");
        sandbox.finish(sandbox.command(python).arg(upload).arg(port.to_string())).rows();
        Tsdb { server, port, sandbox }
    }

    /// `properties` override those of the table `ferry`.
    fn hive_with(&self, properties: &str, statements: &str) -> Outcome {
        let script = format!(
            "CREATE TEMPORARY EXTERNAL TABLE ferry (time BIGINT, knots BIGINT, hullId STRING, depth DOUBLE)
             STORED BY 'com.baidubce.tsdb.hive.storage.TsdbStorageHandler'
             TBLPROPERTIES ('tsdb.field_names' = 'knots, depth', 'tsdb.tag_keys' = 'hullId',
               'tsdb.endpoint' = '127.0.0.1:{}', 'tsdb.access_key' = 'example-ak',
               'tsdb.secret_key' = 'example-sk'{properties});
             {statements}",
            self.port
        );
        let mut command = self.sandbox.skep(&["hive", "-S", "-e", &script]);
        self.sandbox.finish(command.env("no_proxy", "127.0.0.1"))
    }

    fn hive(&self, statements: &str) -> Outcome {
        self.hive_with("", statements)
    }
}

fn the_example() {
    python();
    check_example("sensor-readings");
}

fn the_sdk_reads_the_same_pages() {
    let tsdb = Tsdb::start(&[]);
    let program = format!(
        "from baidubce.auth.bce_credentials import BceCredentials
from baidubce.bce_client_configuration import BceClientConfiguration
from baidubce.services.tsdb.tsdb_client import TsdbClient
client = TsdbClient(BceClientConfiguration(BceCredentials('example-ak', 'example-sk'), endpoint='127.0.0.1:{}'))
query = {{'metric': 'ferry', 'field': 'knots', 'filters': {{'start': 0}}}}
while True:
    [page] = client.get_datapoints([query]).results
    for row in page.groups[0].values:
        print(row[1])
    if not page.truncated:
        break
    query['marker'] = page.nextMarker",
        tsdb.port
    );
    let sandbox = &tsdb.sandbox;
    assert_eq!(sandbox.finish(sandbox.command(python()).args(["-c", &program])).rows(), ALL_KNOTS);
    assert_eq!(tsdb.hive(KNOTS).rows(), ALL_KNOTS);
}

fn filters_are_sent_and_change_no_result() {
    let tsdb = Tsdb::start(&[]);
    let queries = selections(
        "*",
        "ferry",
        &[
            "time > 1714543200000 AND time < 1714543220000",
            "time >= 1714543200000 AND time <= 1714543220000 AND hullId = 'F2'",
            "time > 1714543201",
            "time < 1714543201",
            "time < -5 OR time > 9223372036854775806",
            "hullId IN ('F2', 'F9', NULL)",
            "hullId = 'F2' OR knots = 9",
            "hullId = 'F2' OR time = 1714543230000",
            "hullId = 'F1' AND hullId = 'F2'",
            r#"hullId = '"]},"x":["' OR hullId > 'F1'"#,
            "depth IS NULL AND knots > 8",
        ],
    );
    let all = tsdb.hive(&format!("{NO_PUSHDOWN}{queries}")).rows();
    assert!(
        all.starts_with("0\t1714543210000\t0\tF1\tNULL\n0\t1714543210000\t2\tF2\tNULL\n1\t"),
        "{all}"
    );
    assert!(!tsdb.server.log().contains("F2"));
    assert_eq!(tsdb.hive(&queries).rows(), all);
    let sent = r#"{"start": 1714543200000, "end": 1714543220000, "tags": {"hullId": ["F2"]}}"#;
    assert!(tsdb.server.log().contains(sent), "{}", tsdb.server.log());
}

fn a_failed_page_is_asked_for_again() {
    let tsdb = Tsdb::start(&["throttle", "none", "cut", "fail", "none", "throttle"]);
    assert_eq!(tsdb.hive(KNOTS).rows(), ALL_KNOTS);
}

fn a_wrong_page_is_an_error() {
    let tsdb = Tsdb::start(&["narrow", "no-marker", "none", "old-marker", "none", "die"]);
    for words in ["a row has 3 values", "no new marker", "no new marker", "Connection refused"] {
        let outcome = tsdb.hive("SELECT count(*) FROM ferry");
        outcome.assert_refused(words);
        assert_eq!(outcome.stdout, "");
    }
}

fn mistakes_are_named_without_the_keys() {
    let tsdb = Tsdb::start(&[]);
    let closed = format!(", 'tsdb.endpoint' = 'http://127.0.0.1:{}'", free_port());
    for (properties, words) in [
        (", 'tsdb.secret_key' = 'hunter2'", "SignatureDoesNotMatch"),
        (", 'tsdb.access_key' = 'hunter2'", "InvalidAccessKeyId"),
        (
            ", 'tsdb.metric_name' = 'Ferry'",
            "the metric Ferry does not exist; did you mean 'ferry'?",
        ),
        (", 'tsdb.endpoint' = ''", "needs the property tsdb.endpoint"),
        (&closed, "Connection refused"),
    ] {
        let outcome = tsdb.hive_with(properties, KNOTS);
        outcome.assert_refused(words);
        assert!(
            !["hunter2", "example-"].iter().any(|key| outcome.stderr.contains(key)),
            "{outcome:?}"
        );
    }
    let shown = tsdb
        .hive("SHOW CREATE TABLE ferry; DESCRIBE FORMATTED ferry; EXPLAIN SELECT * FROM ferry")
        .rows();
    assert!(shown.contains("tsdb.secret_key") && !shown.contains("example-"), "{shown}");
    tsdb.hive("INSERT INTO ferry VALUES (1, 2, 'a', 3)").assert_refused("not supported by skep");
}
