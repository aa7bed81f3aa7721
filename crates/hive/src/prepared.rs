//! `PREPARE` and `EXECUTE`. A query is kept as text, and bound anew with each set of values.

use skep_base::{Error, Result};
use skep_hiveql::ast::{Expr, Ident, Query, Written};

use crate::{Session, bind};

pub(crate) fn prepare(session: &mut Session, name: &Ident, query: &Written<Query>) -> Result<()> {
    if session.prepared.contains_key(&name.name) {
        return Err(Error::semantic(format!("a query named {} is prepared already", name.name))
            .at(name.span));
    }
    // A mistake in the names of its tables shows now, as it does in Hive.
    bind::query(session, &query.node)?;
    session.prepared.insert(name.name.clone(), query.text.clone());
    Ok(())
}

/// The prepared query, with the values in the places of its `?`.
pub(crate) fn bound(session: &Session, name: &Ident, values: &[Expr]) -> Result<bind::Relation> {
    let Some(text) = session.prepared.get(&name.name) else {
        return Err(
            Error::semantic(format!("no query named {} is prepared", name.name)).at(name.span)
        );
    };
    let bound = skep_hiveql::parse_prepared(text, values)
        .and_then(|query| bind::headed_query(session, &query));
    bound.map_err(|error| bind::within(error, "the prepared query", &name.name))
}
