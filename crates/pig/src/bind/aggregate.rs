//! COUNT, SUM and their kin. On the bag of a GROUP they become aggregates of the engine, and no bag is built.

use skep_base::{Result, Span};
use skep_engine::plan::{AggregateCall, Column, Comparison, Expr};
use skep_functions::BoundAggregate;
use skep_pig_functions::bags::Step;
use skep_pig_functions::builtins::BUILTIN;
use skep_pig_functions::data::Datum;
use skep_piglatin::Type;
use skep_piglatin::ast::Arithmetic;
use skep_values::Type as Physical;

use super::bag::{Bag, step};
use super::names::Scope;
use super::typed::Typed;
use super::{Binder, invalid};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Count,
    CountAll,
    Sum,
    Average,
    Least,
    Most,
}

impl Aggregate {
    /// Also by the names of the classes for one type, such as `LongSum`.
    pub fn named(name: &str) -> Option<Self> {
        let types =
            ["Int", "Long", "Float", "Double", "String", "DateTime", "BigInteger", "BigDecimal"];
        let typed = types.iter().find_map(|ty| name.strip_prefix(ty));
        Some(match (name, typed) {
            ("COUNT", _) => Self::Count,
            ("COUNT_STAR", _) => Self::CountAll,
            ("SUM", _) | (_, Some("Sum")) => Self::Sum,
            ("AVG", _) | (_, Some("Avg")) => Self::Average,
            ("MIN", _) | (_, Some("Min")) => Self::Least,
            ("MAX", _) | (_, Some("Max")) => Self::Most,
            _ => return None,
        })
    }
}

impl Binder<'_> {
    pub(super) fn aggregate(
        &self,
        scope: &mut Scope,
        function: Aggregate,
        mut args: Vec<Typed>,
        span: Span,
    ) -> Result<Typed> {
        let given = args.iter().map(|arg| arg.ty.to_string()).collect::<Vec<_>>().join(", ");
        let misfit = || {
            let hint = "it takes one bag, such as a field of the rows of a GROUP";
            invalid(1045, format!("Could not infer the matching function for ({given}); {hint}"))
        };
        let value = match args.pop() {
            Some(value) if args.is_empty() && value.ty.is_bag() => value,
            Some(value) if args.is_empty() && value.ty == Type::Bytearray => {
                self.cast(value, &Type::ANY_BAG)?
            }
            _ => return Err(misfit()),
        };
        let bag = Bag::of(&value);
        let first = bag.tuple.part(0);
        let first = match function {
            Aggregate::Count => return self.fold(scope, &bag, "count", first, Type::Long),
            Aggregate::CountAll => return self.bag_size(scope, &value, false),
            _ if value.ty.fields().len() > 1 => return Err(misfit()),
            _ if first.ty == Type::Bytearray => self.cast(first, &Type::Double)?,
            _ => first,
        };
        let ty = first.ty.clone();
        let total = match (function, &ty) {
            (Aggregate::Least | Aggregate::Most, _) if ty.is_complex() || ty == Type::Boolean => {
                return Err(misfit());
            }
            // Java's least of any number and NaN is NaN, which to the engine is the greatest.
            (Aggregate::Least, Type::Float | Type::Double) => {
                let nan = self.cast(Typed::constant(&f64::NAN.into())?, &ty)?;
                let most = self.fold(scope, &bag, "max", first.clone(), ty.clone())?;
                let least = self.fold(scope, &bag, "min", first, ty.clone())?;
                let has_nan = most.key().compare(Comparison::Equal, nan.key());
                return Ok(Typed::new(
                    Expr::Case(vec![(has_nan, nan.expr)], least.expr.into()),
                    ty,
                ));
            }
            (Aggregate::Least, _) => return self.fold(scope, &bag, "min", first, ty),
            (Aggregate::Most, _) => return self.fold(scope, &bag, "max", first, ty),
            (_, Type::Int | Type::Long) => Type::Long,
            (_, Type::Float | Type::Double) => Type::Double,
            (_, Type::BigInteger | Type::BigDecimal) => {
                let kind = if ty == Type::BigInteger { "BigInteger" } else { "BigDecimal" };
                let name = if function == Aggregate::Sum { "Sum" } else { "Avg" };
                return self.builtin_on_bags(
                    scope,
                    &format!("{BUILTIN}{kind}{name}"),
                    &[],
                    vec![value],
                    false,
                    span,
                );
            }
            _ => return Err(misfit()),
        };
        let first = self.cast(first, &total)?;
        let sum = self.fold(scope, &bag, "sum", first.clone(), total)?;
        if function == Aggregate::Sum {
            return Ok(sum);
        }
        let count = self.fold(scope, &bag, "count", first, Type::Long)?;
        self.arithmetic(self.cast(sum, &Type::Double)?, Arithmetic::Divide, count)
    }

    /// The number of tuples, or whether that is zero.
    pub(super) fn bag_size(
        &self,
        scope: &mut Scope,
        value: &Typed,
        is_empty: bool,
    ) -> Result<Typed> {
        let bag = Bag::of(value);
        let size = match bag.spool.is_some()
            || bag.origin.as_ref().is_some_and(|origin| !origin.is_distinct)
        {
            true => {
                self.fold(scope, &bag, "count", Typed::boolean(Expr::boolean(true)), Type::Long)?
            }
            false => Typed::new(
                step(Step::Length, vec![bag.lists[0].1.clone()], Physical::BigInt),
                Type::Long,
            ),
        };
        let zero = Typed::constant(&Datum::Long(0))?;
        Ok(if is_empty {
            Typed::boolean(size.expr.compare(Comparison::Equal, zero.expr))
        } else {
            size
        })
    }

    /// Hive's aggregate of this name, which skips nulls, over a value of each tuple.
    fn fold(
        &self,
        scope: &mut Scope,
        bag: &Bag,
        name: &str,
        value: Typed,
        ty: Type,
    ) -> Result<Typed> {
        let counts_distinct =
            name == "count" && bag.origin.as_ref().is_some_and(|origin| origin.is_distinct);
        let args = vec![if counts_distinct { value.key() } else { value.expr }];
        let function = skep_functions::aggregate(self.hive_call(name, &args))?;
        Ok(Typed::new(fold(scope, bag, function, args, counts_distinct), ty))
    }
}

/// `function` must skip the rows in which its arguments are null.
pub fn fold(
    scope: &mut Scope,
    bag: &Bag,
    function: BoundAggregate,
    args: Vec<Expr>,
    may_be_distinct: bool,
) -> Expr {
    if let Some(spool) = bag.spool.clone().filter(|_| args.iter().all(|arg| bag.owns(arg))) {
        return super::spooled::fold_spool(bag, spool, function, args);
    }
    let origin = bag.origin.as_ref().filter(|origin| may_be_distinct || !origin.is_distinct);
    let Some(origin) = origin.filter(|_| args.iter().all(|arg| bag.owns(arg))) else {
        return step(
            Step::Aggregate(function.recipe),
            args.into_iter().map(|arg| bag.each(arg)).collect(),
            function.returns,
        );
    };
    let masked = |arg: Expr| match origin.condition.is_true() {
        true => arg,
        false => {
            Expr::Case(vec![(origin.condition.clone(), arg.clone())], Expr::null(arg.ty()).into())
        }
    };
    let call = AggregateCall {
        args: args.into_iter().map(masked).collect(),
        distinct: origin.is_distinct,
        recipe: function.recipe,
    };
    if let Some((column, _)) = scope.aggregates.iter().find(|(_, known)| *known == call) {
        return column.expr();
    }
    let column = Column::new(function.returns);
    scope.aggregates.push((column.clone(), call));
    column.expr()
}
