//! Keeps `docs/functions.md` the same as the help in the tables. `UPDATE_DOCS=1 cargo test` rewrites the page.

use crate::registry::{FAMILIES, all};

const INTRODUCTION: &str = "# Hive's functions

This page is generated from the help that `DESCRIBE FUNCTION` prints. Edit the tables in `crates/functions`, then run
`UPDATE_DOCS=1 cargo test -p skep-functions reference`.

Unless its entry says otherwise, a function of one row gives NULL when an argument is NULL, and an aggregate skips NULLs.
Patterns, formats and rounding are Java's.

A few more run as Hive's own classes, [in a JVM](user-code.md): `reflect` and its kin, the `ds_` sketches, and the
planner's helpers `bloom_filter`, `in_bloom_filter`, `compute_bit_vector_fm`, `compute_bit_vector_hll`,
`ndv_compute_bit_vector`, `validate_acid_sort_order`, `get_splits` and `get_llap_splits`.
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
    page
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
