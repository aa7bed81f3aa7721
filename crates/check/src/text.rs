//! The report for a terminal or a log.

use skep_output::printable;

use crate::report::{Report, Verdict};

impl Report {
    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        for script in &self.scripts {
            let verdict = match script.verdict {
                Verdict::Runs => "runs",
                Verdict::Needs => "needs",
                Verdict::CannotRun => "cannot run",
            };
            lines.push(format!("{verdict:<11}{}", script.name));
            lines.extend(script.starts.iter().map(|name| format!("    starts {name}")));
            lines.extend(script.findings.iter().map(|finding| {
                let place = format!("{}:{}:{}", finding.file, finding.line, finding.column);
                format!("    {place}: {}: {}", finding.cause.title(), finding.message)
            }));
        }
        if !self.causes.is_empty() {
            lines.extend([String::new(), "scripts  findings  cause".to_owned()]);
        }
        for total in &self.causes {
            lines.push(format!("{:>7}  {:>8}  {}", total.scripts, total.findings, total.title));
        }
        lines.push(String::new());
        lines.push(format!(
            "Checked {}: {} can run, {} in need of something, {} cannot run.",
            self.scripts.len(),
            self.runs,
            self.needs,
            self.cannot_run
        ));
        lines.iter().map(|line| printable(line) + "\n").collect()
    }
}
