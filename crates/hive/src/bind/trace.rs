//! What a view's query reads, and how to spell it so that later changes to its tables do not change its meaning.

use skep_base::{Result, Span};
use skep_catalog::Table;
use skep_hiveql::{ast, quote_identifier};

use super::query::Order;
use super::{Binder, Output, Relation};
use crate::Session;

#[derive(Default)]
pub struct Trace {
    /// Those that views read too.
    pub tables: Vec<Table>,
    /// Each name and star of the query, in full.
    pub edits: Vec<(Span, String)>,
    /// The aliases and fields, which Hive puts in backticks too.
    pub names: Vec<Span>,
}

pub fn traced_query(session: &Session, query: &ast::Query) -> Result<(Relation, Trace)> {
    let mut binder = Binder { trace: Some(Trace::default()), ..Binder::new(session) };
    let relation = binder.query(query, Order::Kept)?;
    Ok((relation, binder.trace.unwrap_or_default()))
}

impl Binder<'_> {
    pub(super) fn trace_names<'a>(&mut self, names: impl IntoIterator<Item = &'a ast::Ident>) {
        if let Some(trace) = &mut self.trace {
            trace.names.extend(
                names.into_iter().filter(|name| name.quoted.is_none()).map(|name| name.span),
            );
        }
    }
}

impl Trace {
    pub(super) fn table(&mut self, span: Span, table: &Table) {
        self.edits.push((
            span,
            format!("{}.{}", quote_identifier(&table.database), quote_identifier(&table.name)),
        ));
        self.tables.push(table.clone());
    }

    pub(super) fn columns<'a>(
        &mut self,
        span: Span,
        columns: impl IntoIterator<Item = &'a Output>,
    ) {
        let spelt = |output: &Output| {
            let parts: Vec<_> = output
                .qualifier
                .iter()
                .chain([&output.name])
                .map(|part| quote_identifier(part))
                .collect();
            parts.join(".")
        };
        self.edits.push((span, columns.into_iter().map(spelt).collect::<Vec<_>>().join(", ")));
    }
}
