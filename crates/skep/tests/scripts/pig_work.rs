//! How much work and memory Pig scripts take: one pass for several STOREs, and bags larger than memory.

use std::fs;

use crate::sandbox::{Sandbox, repository};

crate::tests![
    several_stores_read_their_input_once,
    bags_larger_than_memory_are_stored_whole,
    bags_larger_than_memory_are_given_to_functions,
    a_java_storer_refuses_an_existing_folder_before_any_work,
    further_outputs_of_a_command_are_stored_beside_the_rows,
    illustrate_finds_rows_that_pass_every_step,
];

const ROWS: usize = 40_000;
const LOAD_BIG: &str = "a = LOAD 'big' AS (key:chararray, n:int, text:chararray);";

fn pig(sandbox: &Sandbox, memory: &str, script: &str) -> String {
    sandbox.write("script.pig", script);
    sandbox.finish(sandbox.skep(&["pig", "script.pig"]).env("SKEP_MEMORY", memory)).rows()
}

fn stored(sandbox: &Sandbox, folder: &str) -> String {
    let parts = sandbox.files(folder).into_iter().filter(|name| name.starts_with("part-"));
    parts.map(|name| fs::read_to_string(sandbox.path(folder).join(name)).unwrap()).collect()
}

fn with_java_classes() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository().join("tests/pig/java/data"), "data");
    sandbox.finish(sandbox.command("sh").arg("data/compile")).rows();
    sandbox
}

/// The key `hot` has all but two of the rows, which are too large to be one value in 64 MB.
fn write_big(sandbox: &Sandbox) -> String {
    let text = "x".repeat(600);
    let line = |n: usize| format!("{}\t{n}\t{text}\n", if n < 2 { "cold" } else { "hot" });
    sandbox.write("big", (0..ROWS).map(line).collect::<String>());
    text
}

/// The summary counts a field that does not parse each time that it is read.
fn several_stores_read_their_input_once() {
    let sandbox = with_java_classes();
    sandbox.write("in", "1\ta\n2\tb\nthree\tc\n4\ta\n");
    let script = "REGISTER functions.jar;
        a = LOAD 'in' AS (n:int, s:chararray);
        ASSERT a BY n IS NULL OR n > 0;
        SPLIT a INTO small IF n < 3, large IF n >= 3;
        sums = FOREACH (GROUP a BY s) GENERATE group, SUM(a.n);
        STORE small INTO 'small';
        STORE sums INTO 'sums';
        STORE large INTO 'large' USING sample.Storage\\$Labelled('=');";
    sandbox.write("script.pig", script);
    let outcome = sandbox.run(&["pig", "script.pig"]);
    assert!(outcome.stderr.contains(" 1 field did not parse"), "{outcome:?}");
    assert_eq!(stored(&sandbox, "small"), "1\ta\n2\tb\n");
    assert_eq!(stored(&sandbox, "sums"), "a\t5\nb\t2\nc\t\n");
    assert_eq!(stored(&sandbox, "large"), "n=4 s=a\n");
}

fn bags_larger_than_memory_are_stored_whole() {
    let sandbox = Sandbox::new();
    let text = write_big(&sandbox);
    let script = format!(
        "{LOAD_BIG} g = GROUP a BY key;
        sorted = FOREACH g {{ s = ORDER a BY n DESC; GENERATE s.(n, text) AS rows, group; }};
        STORE g INTO 'plain';
        STORE sorted INTO 'json' USING JsonStorage();
        again = FOREACH sorted {{ few = FILTER rows BY n % 30000 == 1; GENERATE group, MAX(rows.n), FLATTEN(few.n); }};
        STORE again INTO 'again';"
    );
    pig(&sandbox, "64M", &script);
    let list = |items: Vec<String>| items.join(",");
    let (mut plain, mut json) = (String::new(), String::new());
    for (key, rows) in [("cold", 0..2), ("hot", 2..ROWS)] {
        let tuples = list(rows.clone().map(|n| format!("({key},{n},{text})")).collect());
        plain += &format!("{key}\t{{{tuples}}}\n");
        let objects = list(rows.rev().map(|n| format!(r#"{{"n":{n},"text":"{text}"}}"#)).collect());
        json += &format!("{{\"rows\":[{objects}],\"group\":\"{key}\"}}\n");
    }
    assert!(stored(&sandbox, "plain") == plain && stored(&sandbox, "json") == json);
    assert_eq!(stored(&sandbox, "again"), "cold\t1\t1\nhot\t39999\t30001\n");
}

fn bags_larger_than_memory_are_given_to_functions() {
    let sandbox = with_java_classes();
    write_big(&sandbox);
    let script = format!(
        "REGISTER functions.jar; {LOAD_BIG} g = GROUP a ALL;
        r = FOREACH g {{
            top = TOP(1, 1, a);
            GENERATE top.n, SIZE(top.text), sample.Functions\\$Total(a.(n, text)), sample.Functions\\$Counted(a);
        }};
        DUMP r;
        stitched = FOREACH g GENERATE FLATTEN(org.apache.pig.piggybank.evaluation.Stitch(a.(n, text), a.key));
        r = FOREACH (FILTER stitched BY n % 30000 == 1) GENERATE n, SIZE(text), key;
        DUMP r;"
    );
    let total = ROWS * (ROWS - 1) / 2;
    let rows = format!("({{(39999)}},1,{total},{ROWS})\n(1,600,cold)\n(30001,600,hot)\n");
    assert_eq!(pig(&sandbox, "64M", &script), rows);
}

fn a_java_storer_refuses_an_existing_folder_before_any_work() {
    let sandbox = with_java_classes();
    sandbox.write("taken/old", "kept");
    let script = "REGISTER functions.jar; a = LOAD 'data/lands.tsv' AS (land, name);
        STORE a INTO 'first'; STORE a INTO 'taken' USING sample.Storage\\$Labelled('=');";
    let outcome = sandbox.run(&["pig", "-e", script]);
    assert!(outcome.status == Some(6) && outcome.stderr.contains("ERROR 6000"), "{outcome:?}");
    assert!(!sandbox.path("first").exists());
    assert_eq!(sandbox.files("taken"), ["old"]);
}

fn further_outputs_of_a_command_are_stored_beside_the_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "1\n2\n");
    let script = "DEFINE both `tee copy | wc -l` INPUT(stdin, 'unused') OUTPUT(stdout, 'copy');
        a = STREAM (LOAD 'in') THROUGH both; STORE a INTO 'out';";
    pig(&sandbox, "1G", script);
    assert_eq!(stored(&sandbox, "out").trim(), "2");
    assert_eq!(fs::read(sandbox.path("out/copy/part-00000")).unwrap(), b"1\n2\n");
    assert!(!sandbox.path("copy").exists());
}

fn illustrate_finds_rows_that_pass_every_step() {
    let sandbox = Sandbox::new();
    sandbox.write("in", (0..500).map(|n| format!("{n}\t{}\n", n % 100)).collect::<String>());
    sandbox.write("names", "7\tseven\n77\tmore\n");
    let script = "a = LOAD 'in' AS (n:int, k:int); names = LOAD 'names' AS (k:int, name:chararray);
        late = FILTER a BY n > 350; j = JOIN late BY k, names BY k;
        g = GROUP j BY name; ILLUSTRATE g;";
    let printed = pig(&sandbox, "1G", script);
    let rule = "-".repeat(34);
    let rows = ["|          | 377      | 77       | ", "|          | 477      | 77       | "];
    let table = [&rule, "| late     | n:int    | k:int    | ", &rule, rows[0], rows[1], &rule];
    assert!(printed.contains(&table.join("\n")), "{printed}");
    assert!(printed.contains("| {(377, ..., more), (477, ..., more)} "), "{printed}");
    assert_eq!(printed.lines().filter(|line| line.starts_with("|  ")).count(), 3 + 1 + 2 + 2 + 1);
}
