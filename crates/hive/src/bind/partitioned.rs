//! Partitioned table functions, which stand in FROM: `matchpath` and the `noop` family.

use std::sync::Arc;

use skep_base::{Error, Result};
use skep_engine::plan::{Column, Expr, Plan, SortKey};
use skep_functions::MatchPath;
use skep_hiveql::ast::{self, ExprKind, Projection, QueryBody};
use skep_kernel::Recipe;
use skep_values::{Type, Value};

use super::call::within;
use super::convert::{constant_of, integer};
use super::literal::string;
use super::order::ascending;
use super::{Binder, Output, Scope};

const SIGNATURE: &str = "matchpath takes a pattern, pairs of a symbol and its condition, and a select list; all but the conditions are constant strings";

impl Binder<'_> {
    pub(super) fn partitioned_function(
        &mut self,
        function: &ast::TableFunction,
    ) -> Result<(Plan, Scope)> {
        let name = function.name.name.as_str();
        if !matches!(
            name,
            "matchpath" | "noop" | "noopwithmap" | "noopstreaming" | "noopwithmapstreaming"
        ) {
            return Err(Error::semantic(format!("invalid partitioned table function '{name}'")));
        }
        let (input, scope) = self.relation(&function.input)?;
        let (partition, order, args) =
            self.in_row(&scope, "a partitioned table function", |binder| {
                Ok((
                    binder.args(&function.partition_by)?,
                    binder.sort_keys(&function.order_by)?,
                    binder.args(&function.args)?,
                ))
            })?;
        let keys: Vec<SortKey> = partition.iter().cloned().map(ascending).chain(order).collect();
        if name != "matchpath" {
            return Ok((
                if keys.is_empty() { input } else { Plan::Sort { input: input.into(), keys } },
                scope,
            ));
        }
        let sorted = Plan::Shuffle {
            input: input.into(),
            hash: integer(0, Type::Int),
            streams: 1,
            order: keys,
        };
        self.match_path(sorted, &scope, partition, &args)
    }

    fn match_path(
        &mut self,
        input: Plan,
        scope: &Scope,
        mut partition: Vec<Expr>,
        args: &[Expr],
    ) -> Result<(Plan, Scope)> {
        let [pattern, pairs @ .., select_list] = args else {
            return Err(Error::semantic(SIGNATURE));
        };
        let (pairs @ [_, ..], []) = pairs.as_chunks::<2>() else {
            return Err(Error::semantic(SIGNATURE));
        };
        if pairs.iter().any(|[_, condition]| condition.ty() != Type::Boolean) {
            return Err(Error::semantic("the condition of a symbol of matchpath must be boolean"));
        }
        let symbols = pairs
            .iter()
            .map(|[symbol, _]| Ok(text(symbol)?.to_lowercase()))
            .collect::<Result<Vec<_>>>()?;
        let conditions = pairs.iter().map(|[_, condition]| condition.clone()).collect();
        let columns: Vec<Output> = scope.star(None).cloned().collect();
        let fields = columns.iter().flat_map(|output| [string(&output.name), output.column.expr()]);
        // A struct needs a field, even where all rows are one partition.
        partition.push(Expr::boolean(true));
        let args = [
            self.built_in("struct", partition)?,
            self.built_in("struct", conditions)?,
            self.built_in("named_struct", fields.collect())?,
        ];
        let recipe = MatchPath::new(&text(pattern)?, &symbols, args.each_ref().map(Expr::ty))?;
        let (first, path) = (Column::new(args[2].ty()), Column::new(Type::array(args[2].ty())));
        let matches = Plan::Stream {
            input: input.into(),
            recipe: Recipe(Arc::new(recipe)),
            args: args.into(),
            columns: vec![first.clone(), path.clone()],
        };
        let (mut seen, mut items) = (vec![Output::new("tpath", path.clone())], vec![path.kept()]);
        for output in columns {
            let field = self
                .apply(skep_functions::field(&first.ty, &output.name)?, vec![first.expr()])?
                .into_column();
            seen.push(Output { column: field.0.clone(), ..output });
            items.push(field);
        }
        // Positions in the select list are not positions in a view's text.
        let trace = self.trace.take();
        let results =
            self.path_results(matches.project(items), &Scope::of(seen), &text(select_list)?);
        self.trace = trace;
        results.map_err(|error| within(error, "the select list of", "matchpath"))
    }

    fn path_results(&mut self, matches: Plan, scope: &Scope, list: &str) -> Result<(Plan, Scope)> {
        let has_keyword =
            list.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("select"));
        let query = skep_hiveql::parse_query(&format!(
            "{}{list}",
            if has_keyword { "" } else { "select " }
        ))?;
        let items = match &query.body {
            QueryBody::Select(select)
                if let (Projection::Items(items), None) = (&select.projection, &select.from) =>
            {
                items
            }
            _ => return Err(Error::semantic("only expressions and their aliases may stand here")),
        };
        let (mut outputs, mut columns) = (Vec::new(), Vec::new());
        for (place, item) in items.iter().enumerate() {
            let name = match (item.aliases.first(), &item.expr.kind) {
                (Some(name), _) | (None, ExprKind::Column(name) | ExprKind::Field { name, .. }) => {
                    name.name.clone()
                }
                _ => format!("matchpath_col_{place}"),
            };
            let column = self.row_expr(&item.expr, scope, "matchpath")?.into_column();
            outputs.push(Output::new(name, column.0.clone()));
            columns.push(column);
        }
        Ok((matches.project(columns), Scope::of(outputs)))
    }
}

fn text(arg: &Expr) -> Result<String> {
    let bytes =
        constant_of(arg).and_then(Value::as_bytes).ok_or_else(|| Error::semantic(SIGNATURE))?;
    Ok(String::from_utf8_lossy(bytes).into_owned())
}
