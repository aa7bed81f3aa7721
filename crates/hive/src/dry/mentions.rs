//! The tables, paths, functions and commands that a statement names, from its syntax alone.

use skep_hiveql::ast::*;

#[derive(Default)]
pub struct Mentions<'a> {
    pub reads: Vec<&'a ObjectName>,
    pub writes: Vec<&'a ObjectName>,
    /// The tables that it makes or drops.
    pub defines: Vec<&'a ObjectName>,
    pub reads_paths: Vec<&'a str>,
    pub writes_paths: Vec<&'a str>,
    pub calls: Vec<&'a Call>,
    pub commands: Vec<&'a str>,
    /// Whether it takes a run to tell which partitions there are afterwards.
    pub finds_partitions: bool,
    ctes: Vec<&'a str>,
}

impl<'a> Mentions<'a> {
    pub fn of(statement: &'a Statement) -> Self {
        let mut mentions = Self::default();
        mentions.statement(&statement.kind);
        mentions
    }

    fn statement(&mut self, statement: &'a StatementKind) {
        match statement {
            StatementKind::Query(query) => self.query(query),
            StatementKind::Insert(insert) => self.insert(insert),
            StatementKind::Load(load) => {
                self.reads_paths.push(&load.path);
                self.target(&load.target);
            }
            StatementKind::Export { source, path } => {
                self.reads.push(&source.table);
                self.writes_paths.push(path);
            }
            StatementKind::Import(import) => {
                self.reads_paths.push(&import.path);
                import.target.iter().for_each(|target| self.define(&target.table));
                self.finds_partitions = true;
            }
            StatementKind::Update(update) => {
                self.writes.push(&update.table);
                self.exprs(update.assignments.iter().map(|(_, value)| value).chain(&update.filter));
            }
            StatementKind::Delete { table, filter } => {
                self.writes.push(table);
                self.exprs(filter);
            }
            StatementKind::Merge(merge) => {
                self.writes.push(&merge.target);
                self.relation(&merge.source);
                self.finds_partitions = true;
            }
            StatementKind::CreateTable(create) => {
                self.define(&create.name);
                match &create.source {
                    TableSource::Query(query) => {
                        self.query(query);
                        self.writes_paths.extend(create.layout.location.as_deref());
                        self.finds_partitions = !create.layout.partition_names.is_empty();
                    }
                    _ => self.reads_paths.extend(create.layout.location.as_deref()),
                }
            }
            StatementKind::CreateView(create) => {
                self.define(&create.name);
                self.query(&create.query.node);
                self.finds_partitions = create.materialized;
            }
            StatementKind::AlterTable(alter) => self.alter(alter),
            StatementKind::DropTable { name, .. } => self.defines.push(name),
            StatementKind::Truncate { target, .. } => self.writes.push(&target.table),
            StatementKind::Msck { .. } => self.finds_partitions = true,
            _ => {}
        }
    }

    fn define(&mut self, name: &'a ObjectName) {
        self.defines.push(name);
        self.writes.push(name);
    }

    fn target(&mut self, target: &'a TableOrPartition) {
        self.writes.push(&target.table);
        self.finds_partitions |=
            target.partition.is_empty() || target.partition.iter().any(|key| key.value.is_none());
    }

    fn alter(&mut self, alter: &'a AlterTable) {
        match &alter.action {
            AlterAction::Rename(name) => {
                self.reads.push(&alter.name);
                return self.define(name);
            }
            AlterAction::SetLocation(location) => self.reads_paths.push(location),
            AlterAction::AddPartitions { partitions, .. } => {
                let located = partitions.iter().filter_map(|(_, location)| location.as_deref());
                self.reads_paths.extend(located)
            }
            AlterAction::ExchangePartition { from, .. } => self.reads.push(from),
            AlterAction::DropPartitions { .. } => self.finds_partitions = true,
            AlterAction::SetQuery(query) => self.query(&query.node),
            _ => {}
        }
        self.writes.push(&alter.name);
    }

    fn insert(&mut self, insert: &'a Insert) {
        self.with(&insert.with);
        insert.shared_from.iter().for_each(|from| self.from(from));
        for branch in &insert.branches {
            self.query(&branch.query);
            match &branch.destination {
                Destination::Table { target, .. } => self.target(target),
                Destination::Directory { path, .. } => self.writes_paths.push(path),
                Destination::Output => {}
            }
        }
    }

    fn with(&mut self, ctes: &'a [Cte]) {
        for cte in ctes {
            self.query(&cte.query);
            self.ctes.push(&cte.name.name);
        }
    }

    fn query(&mut self, query: &'a Query) {
        let outer = self.ctes.len();
        self.with(&query.with);
        match &query.body {
            QueryBody::Select(select) => self.select(select),
            QueryBody::Values(values) => self.exprs(values.rows.iter().flatten()),
            QueryBody::Nested(query) => self.query(query),
            QueryBody::SetOperation { first, rest } => {
                self.query(first);
                rest.iter().for_each(|(_, query)| self.query(query));
            }
        }
        self.ctes.truncate(outer);
    }

    fn select(&mut self, select: &'a Select) {
        select.from.iter().for_each(|from| self.from(from));
        match &select.projection {
            Projection::Items(items) => self.exprs(items.iter().map(|item| &item.expr)),
            Projection::Transform(transform) => {
                self.commands.push(&transform.command);
                self.exprs(&transform.args);
            }
        }
        self.exprs([&select.filter, &select.having, &select.qualify].into_iter().flatten());
    }

    fn from(&mut self, from: &'a FromClause) {
        self.relation(&from.first);
        for join in &from.joins {
            self.relation(&join.relation);
            if let JoinCondition::On(condition) = &join.condition {
                self.exprs([condition]);
            }
        }
    }

    fn relation(&mut self, relation: &'a Relation) {
        match &relation.kind {
            RelationKind::Table { name, .. } => {
                let is_cte = name.database.is_none() && self.ctes.contains(&name.name.as_str());
                self.reads.extend((!is_cte).then_some(name));
            }
            RelationKind::Subquery(query) => self.query(query),
            RelationKind::Joined(from) => self.from(from),
            RelationKind::UniqueJoin(sources) => {
                sources.iter().for_each(|source| self.relation(&source.relation))
            }
            RelationKind::TableFunction(function) => self.relation(&function.input),
            RelationKind::Shared => {}
        }
        self.exprs(relation.lateral_views.iter().map(|view| &view.function));
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        let mut waiting: Vec<&Expr> = exprs.into_iter().collect();
        while let Some(expr) = waiting.pop() {
            match &expr.kind {
                ExprKind::Call(call) => self.calls.push(call),
                ExprKind::InSubquery { query, .. }
                | ExprKind::Quantified { query, .. }
                | ExprKind::Exists(query)
                | ExprKind::Subquery(query) => self.query(query),
                _ => {}
            }
            waiting.extend(expr.children());
        }
    }
}
