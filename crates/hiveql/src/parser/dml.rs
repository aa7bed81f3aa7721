//! Statements that read or move rows.

use skep_base::{Error, Result, Span};

use super::Parser;
use super::query::with_ctes;
use crate::ast::{
    Cte, Destination, Expr, FromClause, Ident, Import, Insert, InsertBranch, Load, Merge,
    MergeAction, MergeClause, QueryBody, Relation, RelationKind, StatementKind, Update,
};

impl Parser<'_> {
    /// A query or an insert, either of which may start with `WITH` or `FROM`.
    pub(super) fn query_or_insert(&mut self) -> Result<StatementKind> {
        let start = self.peek().span;
        let with = self.with_clause()?;
        if self.eat("from") {
            return self.leading_from(with, start);
        }
        let Some((destination, span)) = self.destination()? else {
            return Ok(StatementKind::Query(Box::new(self.query_after_with(with, start)?)));
        };
        let branches = vec![InsertBranch { destination, query: self.query()?, span }];
        Ok(StatementKind::Insert(Box::new(Insert { with, shared_from: None, branches })))
    }

    fn leading_from(&mut self, with: Vec<Cte>, start: Span) -> Result<StatementKind> {
        let from = self.sources()?;
        let mut branches = vec![self.branch()?];
        while self.peek().is_any(&["insert", "select", "map", "reduce"]) {
            branches.push(self.branch()?);
        }
        let branch = match <[InsertBranch; 1]>::try_from(branches) {
            Ok([branch]) => branch,
            Err(branches) => {
                return Ok(StatementKind::Insert(Box::new(Insert {
                    with,
                    shared_from: Some(from),
                    branches,
                })));
            }
        };
        let InsertBranch { destination, mut query, span } = branch;
        if let QueryBody::Select(select) = &mut query.body
            && let Some(own) = &mut select.from
        {
            if own.first.lateral_views.is_empty() {
                *own = from;
            } else {
                own.first.kind = RelationKind::Joined(Box::new(from));
            }
        }
        let query = self.set_operation(query)?;
        if destination == Destination::Output {
            return Ok(StatementKind::Query(Box::new(with_ctes(query, with, self.since(start)))));
        }
        let branches = vec![InsertBranch { destination, query, span }];
        Ok(StatementKind::Insert(Box::new(Insert { with, shared_from: None, branches })))
    }

    fn branch(&mut self) -> Result<InsertBranch> {
        let start = self.peek().span;
        let (destination, span) = self.destination()?.unwrap_or((Destination::Output, start));
        let select = self.select(self.peek().span, |parser| {
            let first = Relation {
                lateral_views: parser.lateral_views()?,
                ..Relation::of(RelationKind::Shared, start)
            };
            Ok(Some(FromClause { first, joins: Vec::new() }))
        })?;
        Ok(InsertBranch { destination, query: self.ordered(select)?, span })
    }

    fn destination(&mut self) -> Result<Option<(Destination, Span)>> {
        let start = self.peek().span;
        let directories =
            [("insert overwrite local directory", true), ("insert overwrite directory", false)];
        let destination = if let Some(local) = self.choose(&directories) {
            let (path, row_format) = (self.string()?, self.row_format()?);
            Destination::Directory {
                path,
                local,
                row_format,
                stored_as: self.after("stored as", Self::file_format)?,
            }
        } else if let Some(overwrite) = self.choose(&[
            ("insert overwrite table", true),
            ("insert into table", false),
            ("insert into", false),
        ]) {
            let target = self.table_or_partition()?;
            let if_not_exists = overwrite && self.eat("if not exists");
            Destination::Table {
                target,
                overwrite,
                if_not_exists,
                columns: self.optional_identifiers()?,
            }
        } else {
            return Ok(None);
        };
        Ok(Some((destination, self.since(start))))
    }

    pub(super) fn load(&mut self) -> Result<Load> {
        self.expect("data")?;
        let local = self.eat("local");
        self.expect("inpath")?;
        let (path_span, path) = (self.peek().span, self.string()?);
        let overwrite = self.eat("overwrite");
        let target = self.behind("into table", Self::table_or_partition)?;
        let classes =
            |parser: &mut Self| Ok((parser.string()?, parser.behind("serde", Self::string)?));
        let input_format_and_serde = self.after("inputformat", classes)?;
        Ok(Load { path, path_span, local, overwrite, target, input_format_and_serde })
    }

    pub(super) fn export(&mut self) -> Result<StatementKind> {
        let source = self.behind("table", Self::table_or_partition)?;
        let path = self.behind("to", Self::string)?;
        self.refuse_replication()?;
        Ok(StatementKind::Export { source, path })
    }

    pub(super) fn refuse_replication(&self) -> Result<()> {
        if self.at("for replication") || self.at("for metadata replication") {
            return Err(Error::unsupported("FOR REPLICATION").at(self.peek().span));
        }
        Ok(())
    }

    pub(super) fn import(&mut self) -> Result<Import> {
        let external = self.eat("external");
        let target = self.after("table", Self::table_or_partition)?;
        let path = self.behind("from", Self::string)?;
        Ok(Import { external, target, path, location: self.after("location", Self::string)? })
    }

    pub(super) fn update(&mut self) -> Result<Update> {
        let (table, assignments) = (self.object_name()?, self.assignments()?);
        Ok(Update { table, assignments, filter: self.after("where", Self::expression)? })
    }

    fn assignments(&mut self) -> Result<Vec<(Ident, Expr)>> {
        self.expect("set")?;
        self.list(|parser| Ok((parser.identifier()?, parser.behind("=", Self::expression)?)))
    }

    pub(super) fn delete(&mut self) -> Result<StatementKind> {
        let table = self.behind("from", Self::object_name)?;
        Ok(StatementKind::Delete { table, filter: self.after("where", Self::expression)? })
    }

    pub(super) fn merge(&mut self) -> Result<Merge> {
        let (target, alias) = (self.behind("into", Self::object_name)?, self.alias()?);
        let source = self.behind("using", Self::relation)?;
        let on = self.behind("on", Self::expression)?;
        let mut clauses = vec![self.merge_clause()?];
        while self.at("when") {
            clauses.push(self.merge_clause()?);
        }
        Ok(Merge { target, alias, source, on, clauses })
    }

    fn merge_clause(&mut self) -> Result<MergeClause> {
        let start = self.peek().span;
        let matched = self.choose(&[("when matched", true), ("when not matched", false)]);
        let matched = matched.ok_or_else(|| self.expected("WHEN MATCHED or WHEN NOT MATCHED"))?;
        let condition = self.after("and", Self::expression)?;
        self.expect("then")?;
        let action = if !matched {
            let columns = self.behind("insert", Self::optional_identifiers)?;
            self.expect("values")?;
            MergeAction::Insert { columns, values: self.parenthesized(Self::expressions)? }
        } else if self.eat("delete") {
            MergeAction::Delete
        } else {
            MergeAction::Update(self.behind("update", Self::assignments)?)
        };
        Ok(MergeClause { condition, action, span: self.since(start) })
    }
}
