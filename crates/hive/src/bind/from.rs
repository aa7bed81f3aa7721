//! What can stand in a FROM clause: tables, views, subqueries and partitioned table functions.

use skep_base::{Error, Result};
use skep_catalog::{Table, TableKind, View};
use skep_engine::plan::{Expr, Plan};
use skep_hiveql::ast::{self, ObjectName, RelationKind};

use super::call::within;
use super::query::{Order, rename};
use super::scope::{Name, Role};
use super::{Binder, Output, Relation, Scope};
use crate::tables::{self, ScanOptions};

impl Binder<'_> {
    pub(super) fn relation(&mut self, relation: &ast::Relation) -> Result<(Plan, Scope)> {
        let (mut plan, mut scope) =
            self.aliased_relation(relation).map_err(|error| error.at(relation.span))?;
        rename(
            scope
                .names
                .iter_mut()
                .filter(|name| name.role != Role::Virtual)
                .map(|name| &mut name.output),
            &relation.column_aliases,
        )?;
        for view in &relation.lateral_views {
            plan = self.lateral_view(plan, &mut scope, view)?;
        }
        Ok((plan, scope))
    }

    fn aliased_relation(&mut self, relation: &ast::Relation) -> Result<(Plan, Scope)> {
        self.trace_names(&relation.alias);
        let alias = relation.alias.as_ref().map(|alias| alias.name.as_str());
        let (plan, scope) = match &relation.kind {
            RelationKind::Table { name, properties, sample } => {
                return self.named(name, alias.unwrap_or(&name.name), properties, sample.as_ref());
            }
            RelationKind::Subquery(query) => {
                let Relation { plan, columns } = self.query(query, Order::Unseen)?;
                return Ok((plan, Scope::of(columns).aliased(alias)));
            }
            RelationKind::Joined(from) => self.from(from)?,
            RelationKind::UniqueJoin(sources) => self.unique_join(sources)?,
            RelationKind::TableFunction(function) => self.partitioned_function(function)?,
            RelationKind::Shared => {
                let (shared, mut scope) =
                    self.shared_from.clone().ok_or_else(|| Error::internal("no leading FROM"))?;
                let (plan, renaming) = shared.read();
                scope
                    .names
                    .iter_mut()
                    .for_each(|name| name.output.column = renaming.column(&name.output.column));
                (plan, scope)
            }
        };
        Ok((plan, if alias.is_some() { scope.aliased(alias) } else { scope }))
    }

    fn named(
        &mut self,
        name: &ObjectName,
        alias: &str,
        properties: &ast::Properties,
        sample: Option<&ast::Sample>,
    ) -> Result<(Plan, Scope)> {
        let relation = match name.database.is_none().then(|| self.read_cte(&name.name)).flatten() {
            Some(cte) => cte?,
            None => {
                let database = name.database.clone().or_else(|| Some(self.database.clone()));
                let table = self.session.table(&ObjectName { database, ..name.clone() })?;
                if let Some(trace) = &mut self.trace {
                    trace.table(name.span, &table);
                }
                match &table.view {
                    Some(view) if table.kind == TableKind::View => self.view(&table, view)?,
                    _ => return self.table(&table, alias, properties, sample),
                }
            }
        };
        if sample.is_some() {
            return Err(Error::semantic(format!(
                "TABLESAMPLE needs a table, and {name} is not one"
            )));
        }
        Ok((relation.plan, Scope::of(relation.columns).aliased(Some(alias))))
    }

    fn table(
        &mut self,
        table: &Table,
        alias: &str,
        properties: &ast::Properties,
        sample: Option<&ast::Sample>,
    ) -> Result<(Plan, Scope)> {
        let sample_of_files =
            sample.map(|sample| super::sample::of_files(table, sample)).transpose()?.flatten();
        // The engine drops the virtual columns that nothing reads.
        let options = ScanOptions {
            sample: sample_of_files,
            file_name: true,
            offset: true,
            row_id: true,
            properties: properties.iter().cloned().collect(),
        };
        let Relation { plan, columns } = tables::scan(self.session, table, &options)?;
        let width = table.all_columns().count();
        let name = |(index, output)| {
            let role = if index < width { Role::PartitionKey } else { Role::Virtual };
            Name::new(output, if index < table.columns.len() { Role::Column } else { role })
        };
        let scope = Scope { names: columns.into_iter().enumerate().map(name).collect() }
            .aliased(Some(alias));
        let kept = match sample {
            Some(ast::Sample::Bucket { bucket, of, on }) => {
                self.in_bucket(table, &scope, *bucket, *of, on)?
            }
            _ => Expr::boolean(true),
        };
        Ok((plan.filter(kept), scope))
    }

    fn view(&mut self, table: &Table, view: &View) -> Result<Relation> {
        let name = table.full_name();
        let mut binder =
            Binder { database: view.database.clone(), ..self.expansion(format!("view {name}"))? };
        binder.trace = self.trace.as_ref().map(|_| Default::default());
        let bound = skep_hiveql::parse_query(&view.text)
            .and_then(|query| binder.query(&query, Order::Unseen));
        if let (Some(trace), Some(inner)) = (&mut self.trace, binder.trace) {
            trace.tables.extend(inner.tables);
        }
        let Relation { plan, columns } = bound.map_err(|error| within(error, "view", &name))?;
        if columns.len() != table.all_columns().count() {
            return Err(Error::semantic(format!(
                "the query of view {name} no longer gives the view's columns"
            )));
        }
        let named = table
            .all_columns()
            .zip(columns)
            .map(|(column, output)| Output::new(&column.name, output.column));
        Ok(Relation { plan, columns: named.collect() })
    }
}
