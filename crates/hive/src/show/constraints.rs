//! A table's constraints in `DESCRIBE FORMATTED`, `DESCRIBE EXTENDED` and `SHOW CREATE TABLE`.

use skep_catalog::{Constraint, ConstraintKind, Table};
use skep_hiveql::quote_identifier;

use super::create::{names, type_name};
use super::report::{Report, joined, list};

const PRIMARY_KEY: &str = "Primary Key";
const NOT_NULL: &str = "Not Null Constraints";
const HEADINGS: [&str; 6] = [
    PRIMARY_KEY,
    "Foreign Keys",
    "Unique Constraints",
    NOT_NULL,
    "Default Constraints",
    "Check Constraints",
];

/// The constraints under each heading that has some, by name.
fn groups(table: &Table) -> Vec<(&'static str, Vec<&Constraint>)> {
    let mut groups = HEADINGS.map(|heading| (heading, Vec::new()));
    for constraint in &table.constraints {
        let position = match constraint.kind {
            ConstraintKind::PrimaryKey => 0,
            ConstraintKind::ForeignKey { .. } => 1,
            ConstraintKind::Unique => 2,
            ConstraintKind::NotNull => 3,
            ConstraintKind::Default { .. } => 4,
            ConstraintKind::Check { .. } => 5,
        };
        groups[position].1.push(constraint);
    }
    groups.iter_mut().for_each(|(_, members)| members.sort_by_key(|constraint| &constraint.name));
    groups.into_iter().filter(|(_, members)| !members.is_empty()).collect()
}

/// For each of a constraint's columns, what is said of it. `check_label` names a check's expression.
fn facts(constraint: &Constraint, check_label: &'static str) -> Vec<Vec<(&'static str, String)>> {
    let of_table = ["null".to_owned()];
    let columns = if constraint.columns.is_empty() { &of_table[..] } else { &constraint.columns };
    let facts_of = |(index, column): (usize, &String)| {
        let (column, sequence) =
            (("Column Name", column.clone()), ("Key Sequence", (index + 1).to_string()));
        match &constraint.kind {
            ConstraintKind::PrimaryKey | ConstraintKind::NotNull => vec![column],
            ConstraintKind::Unique => vec![column, sequence],
            ConstraintKind::Default { expression } => {
                vec![column, ("Default Value", expression.clone())]
            }
            ConstraintKind::Check { expression } => vec![column, (check_label, expression.clone())],
            ConstraintKind::ForeignKey { parent_database, parent_table, parent_columns } => {
                let parent = parent_columns.get(index).map_or("", String::as_str);
                vec![
                    ("Parent Column Name", format!("{parent_database}.{parent_table}.{parent}")),
                    column,
                    sequence,
                ]
            }
        }
    };
    columns.iter().enumerate().map(facts_of).collect()
}

pub fn formatted(report: &mut Report, table: &Table) {
    if !table.constraints.is_empty() {
        report.section("Constraints");
    }
    for (heading, members) in groups(table) {
        report.section(heading);
        report.pair("Table:", &table.full_name());
        for constraint in members {
            report.pair("Constraint Name:", &constraint.name);
            for facts in facts(constraint, "Check Value") {
                let cells: Vec<String> = match facts.as_slice() {
                    [(label, value)] => vec![format!("{label}:"), value.clone()],
                    _ => facts.iter().map(|(label, value)| format!("{label}:{value}")).collect(),
                };
                report.row(&cells.iter().map(String::as_str).collect::<Vec<_>>());
            }
            if heading != PRIMARY_KEY {
                report.line("");
            }
        }
    }
}

pub fn extended(report: &mut Report, table: &Table) {
    for (number, (heading, members)) in groups(table).into_iter().enumerate() {
        let member = |constraint: &&Constraint| {
            let name = format!("Constraint Name: {}", constraint.name);
            let columns = facts(constraint, "Check Expression ").into_iter();
            let columns = columns.map(|facts| {
                joined(facts.iter().map(|(label, value)| format!("{label}: {value}")), ", ")
            });
            match heading {
                PRIMARY_KEY => format!("{}, {name}", list(&constraint.columns)),
                NOT_NULL => format!("{{{name}, {}}}", joined(columns, ", ")),
                _ => format!("{{{name}, ({})}}", joined(columns, "), (")),
            }
        };
        let members = joined(members.iter().map(member), ", ");
        let members = if heading == PRIMARY_KEY { members } else { format!("[ {members}]") };
        let start = if number == 0 { "Constraints\t" } else { "" };
        report.line(format!("{start}{heading} for {}:{members}", table.full_name()));
    }
}

/// The statements that add the constraints again, in the order in which they were made.
pub fn statements(table: &Table) -> Vec<String> {
    let statement = |constraint: &Constraint| {
        let name = format!("CONSTRAINT {}", quote_identifier(&constraint.name));
        let columns = names(&constraint.columns, ",");
        let on_column = |clause: String| {
            let column =
                table.columns.iter().find(|column| constraint.columns.contains(&column.name));
            let ty = column.map(|column| type_name(&column.ty)).unwrap_or_default();
            format!("CHANGE COLUMN {columns} {columns} {ty} {name} {clause}")
        };
        let action = match &constraint.kind {
            ConstraintKind::PrimaryKey => format!("ADD {name} PRIMARY KEY ({columns})"),
            ConstraintKind::Unique => format!("ADD {name} UNIQUE ({columns})"),
            ConstraintKind::Check { expression } => format!("ADD {name} CHECK ({expression})"),
            ConstraintKind::NotNull => on_column("NOT NULL".to_owned()),
            ConstraintKind::Default { expression } => on_column(format!("DEFAULT {expression}")),
            ConstraintKind::ForeignKey { parent_database, parent_table, parent_columns } => {
                let (parent, keys) =
                    (names([parent_database, parent_table], "."), names(parent_columns, ","));
                format!("ADD {name} FOREIGN KEY ({columns}) REFERENCES {parent}({keys})")
            }
        };
        format!(
            "ALTER TABLE {} {action} {} NOVALIDATE {};",
            names([&table.database, &table.name], "."),
            if constraint.enable { "ENABLE" } else { "DISABLE" },
            if constraint.rely { "RELY" } else { "NORELY" }
        )
    };
    table.constraints.iter().map(statement).collect()
}
