//! The `console` blocks of the manual. Each `$` line is run, and must print the lines that follow it.

use regex::Regex;

use crate::sandbox::{Sandbox, repository};

crate::tests![commands_print_what_the_pages_show];

fn commands_print_what_the_pages_show() {
    let block = Regex::new(r"(?s)```console\n(.*?)```").unwrap();
    let pages =
        std::fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([repository().join("README.md")]) {
        let (text, sandbox) = (std::fs::read_to_string(&page).unwrap_or_default(), Sandbox::new());
        sandbox.copy(&repository().join("examples"), "examples");
        let sessions: String =
            block.captures_iter(&text).map(|found| format!("\n{}", found[1].trim_end())).collect();
        for step in sessions.split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let printed = sandbox
                .finish(sandbox.command("bash").args(["-c", &format!("exec 2>&1; {command}")]))
                .stdout;
            let printed: Vec<&str> = printed
                .lines()
                .filter(|line| !line.starts_with("Made a new, empty catalog"))
                .collect();
            // Three dots stand for any text.
            let pattern = format!("^{}$", regex::escape(shown).replace(r"\.\.\.", "(?s:.*)"));
            let printed = printed.join("\n");
            assert!(
                Regex::new(&pattern).unwrap().is_match(&printed),
                "{}: {command}\n{printed}",
                page.display()
            );
            count += 1;
        }
    }
    assert!(count > 0);
}
