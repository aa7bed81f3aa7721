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
    pub role: Role,
    merge: Merge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Column,
    PartitionKey,
    /// Only its name finds it.
    Virtual,
}

/// What the `USING` of the last join makes of a column.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Merge {
    Apart,
    /// It stands for all of its name, at this place before the other columns.
    Shown(usize),
    /// Stars leave it out. `bare` tells whether it is still found without its table's name.
    Covered {
        bare: bool,
    },
}

impl Name {
    pub fn new(output: Output, role: Role) -> Name {
        Name { output, role, merge: Merge::Apart }
    }

    fn belongs_to(&self, table: &str) -> bool {
        self.output.qualifier.as_deref() == Some(table)
    }
}

impl Scope {
    pub fn of(columns: Vec<Output>) -> Scope {
        Scope { names: columns.into_iter().map(|output| Name::new(output, Role::Column)).collect() }
    }

    pub fn aliased(mut self, alias: Option<&str>) -> Scope {
        self.names.iter_mut().for_each(|name| name.output.qualifier = alias.map(str::to_owned));
        self
    }

    /// As against a subquery, a view or a join. Only a table has virtual columns.
    pub fn is_one_table(&self) -> bool {
        self.names.last().is_some_and(|last| {
            last.role == Role::Virtual
                && self.names.iter().all(|name| name.output.qualifier == last.output.qualifier)
        })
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
        let reached = move |name: &&Name| {
            table.map_or(name.merge != Merge::Covered { bare: false }, |table| {
                name.belongs_to(table)
            })
        };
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

    pub fn is_partition_key(&self, column: &Column) -> bool {
        self.names
            .iter()
            .any(|name| name.role == Role::PartitionKey && name.output.column.id == column.id)
    }

    /// What `*` or `table.*` stands for.
    pub fn star(&self, table: Option<&str>) -> impl Iterator<Item = &Output> {
        let is_shown = |name: &&Name| {
            name.role != Role::Virtual
                && !matches!(name.merge, Merge::Covered { .. })
                && table.is_none_or(|table| name.belongs_to(table))
        };
        let mut shown: Vec<&Name> = self.names.iter().filter(is_shown).collect();
        shown.sort_by_key(
            |name| if let Merge::Shown(place) = name.merge { place } else { usize::MAX },
        );
        shown.into_iter().map(|name| &name.output)
    }

    /// Makes `shown` stand for all columns of its name. Where it may be NULL and another not, the name stays `ambiguous`.
    pub fn merge(&mut self, shown: &Output, place: usize, ambiguous: bool) {
        for name in self.names.iter_mut().filter(|name| name.output.name == shown.name) {
            name.merge = if name.output.column == shown.column {
                Merge::Shown(place)
            } else {
                Merge::Covered { bare: ambiguous }
            };
        }
    }

    /// Hive remembers only the `USING` of the last join.
    pub fn forget_merges(&mut self) {
        self.names.iter_mut().for_each(|name| name.merge = Merge::Apart);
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
