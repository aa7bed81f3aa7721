//! With `hive.optimize.bi.enabled`, Hive works out three ranking functions from a sketch: the share of the keys, as
//! floats, that are less than the row's. That is not what they mean without it. Here the share is exact.

use skep_base::Result;
use skep_engine::plan::Expr;
use skep_hiveql::ast;
use skep_values::Type;

use super::Binder;
use super::convert::integer;

impl Binder<'_> {
    /// `None` for a call that Hive does not rewrite, and for a falling order, which it would turn round.
    pub(super) fn sketched(
        &mut self,
        call: &ast::Call,
        window: &ast::Window,
    ) -> Result<Option<Expr>> {
        let (name, settings) = (call.name.as_str(), &self.session.settings);
        let is_on = settings.flag("hive.optimize.bi.enabled")
            && !settings.is(&format!("hive.optimize.bi.rewrite.{name}.enabled"), "false");
        let (true, ("cume_dist" | "rank", []) | ("ntile", [_]), [key]) =
            (is_on, (name, &call.args[..]), &window.order_by[..])
        else {
            return Ok(None);
        };
        let bound = self.sort_keys(&window.order_by)?.remove(0);
        if bound.descending || !bound.expr.ty().is_numeric() {
            return Ok(None);
        }
        let float = ast::Expr::call("float", vec![key.expr.clone()], window.span);
        let by_float =
            ast::SortKey { expr: float.clone(), descending: false, nulls_first: Some(false) };
        let mut over = |name: &str, args, order_by| {
            let window = ast::Window { order_by, frame: None, ..window.clone() };
            self.over_window(&ast::Call { name: name.into(), args, ..call.clone() }, window)
        };
        let rank = over("rank", Vec::new(), vec![by_float])?;
        let count = over("count", vec![float], Vec::new())?;
        let (zero, one) = (integer(0, Type::Int), integer(1, Type::Int));
        let mut less = self.built_in("-", vec![rank, one.clone()])?;
        if bound.nulls_first {
            less = Expr::Case(vec![(Expr::IsNull(bound.expr.into()), zero)], less.into());
        }
        let share = self.built_in("/", vec![less, count.clone()])?;
        let tiles = self.args(&call.args)?.pop();
        let of =
            |whole| self.built_in("ceil", vec![self.built_in("*", vec![share.clone(), whole])?]);
        let place = match tiles {
            _ if name == "cume_dist" => return Ok(Some(share)),
            Some(tiles) => self.built_in("greatest", vec![of(tiles)?, one])?,
            None => self.built_in(
                "least",
                vec![self.built_in("+", vec![of(count.clone())?, one])?, count],
            )?,
        };
        self.cast(place, &Type::Int).map(Some)
    }
}
