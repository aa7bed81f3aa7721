//! The columns that a FROM clause offers, and how names find them.

use skep_base::{Error, Result};
use skep_engine::plan::Column;

use super::Output;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub names: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub output: Output,
    pub in_star: bool,
    /// Whether `table.*` gives it.
    pub in_table_star: bool,
    /// Whether it is found without its table's name.
    pub bare: bool,
}

impl Name {
    pub fn plain(output: Output) -> Name {
        Name { output, in_star: true, in_table_star: true, bare: true }
    }

    /// A virtual column, which only its name finds.
    pub fn hidden(output: Output) -> Name {
        Name { output, in_star: false, in_table_star: false, bare: true }
    }

    fn belongs_to(&self, table: &str) -> bool {
        self.output.qualifier.as_deref() == Some(table)
    }
}

impl Scope {
    pub fn of(columns: Vec<Output>) -> Scope {
        Scope { names: columns.into_iter().map(Name::plain).collect() }
    }

    pub fn aliased(mut self, alias: Option<&str>) -> Scope {
        self.names.iter_mut().for_each(|name| name.output.qualifier = alias.map(str::to_owned));
        self
    }

    pub fn has_table(&self, table: &str) -> bool {
        self.names.iter().any(|name| name.belongs_to(table))
    }

    pub fn tables(&self) -> impl Iterator<Item = &str> {
        self.names.iter().filter_map(|name| name.output.qualifier.as_deref())
    }

    pub fn contains(&self, column: &Column) -> bool {
        self.names.iter().any(|name| name.output.column.id == column.id)
    }

    pub fn matches<'s>(
        &'s self,
        table: Option<&str>,
        column: &str,
    ) -> impl Iterator<Item = &'s Output> {
        let reached = move |name: &&Name| table.map_or(name.bare, |table| name.belongs_to(table));
        self.names
            .iter()
            .filter(reached)
            .map(|name| &name.output)
            .filter(move |output| output.name == column)
    }

    pub fn find(&self, table: Option<&str>, column: &str) -> Result<Option<&Output>> {
        let mut found = self.matches(table, column);
        let Some(first) = found.next() else { return Ok(None) };
        match found.find(|other| other.column.id != first.column.id) {
            None => Ok(Some(first)),
            Some(other) => Err(Error::semantic(match (&first.qualifier, &other.qualifier) {
                (Some(one), Some(two)) if one != two => {
                    format!(
                        "ambiguous column reference '{column}': write {one}.{column} or {two}.{column}"
                    )
                }
                _ => {
                    format!("ambiguous column reference '{column}': several columns have that name")
                }
            })),
        }
    }

    /// What `*` or `table.*` stands for.
    pub fn star(&self, table: Option<&str>) -> impl Iterator<Item = &Output> {
        let shown = move |name: &&Name| {
            table.map_or(name.in_star, |table| name.in_table_star && name.belongs_to(table))
        };
        self.names.iter().filter(shown).map(|name| &name.output)
    }

    /// Adds the columns of a table that is joined on.
    pub fn append(&mut self, right: Scope) -> Result<()> {
        if let Some(table) = right.tables().find(|table| self.has_table(table)) {
            return Err(Error::semantic(format!(
                "ambiguous table alias '{table}': give one of its uses another alias"
            )));
        }
        self.names.extend(right.names);
        Ok(())
    }
}
