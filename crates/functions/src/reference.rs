//! Keeps `docs/functions.md` the same as the help in the tables. `UPDATE_DOCS=1 cargo test` rewrites the page.

use crate::definition::Bind;
use crate::registry::{FAMILIES, all};

const INTRODUCTION: &str = "# Hive's functions

This page is generated from the help that `DESCRIBE FUNCTION` prints. Edit the tables in `crates/functions`, then run
`UPDATE_DOCS=1 cargo test -p skep-functions reference`.

Unless its entry says otherwise, a function of one row gives NULL when an argument is NULL, and an aggregate skips NULLs.
Patterns, formats and rounding are Java's.
";

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (heading, tables) in FAMILIES {
        page += &format!("\n## {heading}\n\n| Call | Result |\n|---|---|\n");
        for function in tables.iter().copied().flatten().filter(|function| function.is_listed()) {
            let help = function.help;
            let others: Vec<_> = help.names[1..].iter().map(|name| format!("`{name}`")).collect();
            let others = if others.is_empty() {
                String::new()
            } else {
                format!(" Also named {}.", others.join(", "))
            };
            let cells = [format!("`{}`", help.usage), format!("{}{others}", help.description)];
            page += &format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
        }
    }
    let missing = all().filter(|function| matches!(function.bind, Bind::Missing));
    let missing: Vec<_> =
        missing.flat_map(|function| function.help.names).map(|name| format!("`{name}`")).collect();
    page + &format!(
        "\n## Not supported\n\nA call of one of these fails, and names it: {}.\n",
        missing.join(", ")
    )
}

#[test]
fn the_page_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/functions.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, page()).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page(),
        "docs/functions.md is stale: run the test with UPDATE_DOCS=1"
    );
}

#[test]
fn no_name_is_taken_twice() {
    let mut seen = std::collections::BTreeSet::new();
    for name in all().flat_map(|function| function.help.names) {
        assert!(seen.insert(name), "{name}");
    }
}
