//! Expressions, with the casts that Pig's type checker adds.

use skep_base::{Error, Result};
use skep_engine::plan::{self, Expr};
use skep_kernel::Purity;
use skep_pig_functions::Operator;
use skep_pig_functions::builtins::MATCHES;
use skep_pig_functions::data::Datum;
use skep_piglatin::Type;
use skep_piglatin::ast::{self, Arithmetic, Comparison, ExprKind};

use super::calls::arguments_of;
use super::names::Scope;
use super::typed::{Piece, Typed, operate};
use super::types::{chosen, common};
use super::{Binder, invalid};

fn incompatible(operator: impl std::fmt::Debug, left: &Typed, right: &Typed) -> Error {
    invalid(
        1039,
        format!(
            "Incompatible types in {operator:?} operator: left hand side {}, right hand side {}",
            left.ty, right.ty
        ),
    )
}

impl Binder<'_> {
    pub(super) fn expression(&mut self, scope: &mut Scope, expr: &ast::Expr) -> Result<Typed> {
        self.unplaced(scope, expr).map_err(|error| error.at(expr.span))
    }

    pub(super) fn condition(&mut self, scope: &mut Scope, expr: &ast::Expr) -> Result<Expr> {
        let value = self.expression(scope, expr)?;
        if value.ty != Type::Boolean && !value.is_null_constant() {
            return Err(invalid(
                1058,
                format!("A condition must be boolean, and this is {}", value.ty),
            )
            .at(expr.span));
        }
        Ok(self.cast(value, &Type::Boolean)?.expr)
    }

    fn unplaced(&mut self, scope: &mut Scope, expr: &ast::Expr) -> Result<Typed> {
        let mut conditions = |terms: &[ast::Expr]| {
            terms.iter().map(|term| self.condition(scope, term)).collect::<Result<Vec<_>>>()
        };
        Ok(match &expr.kind {
            ExprKind::And(terms) => Typed::boolean(Expr::And(conditions(terms)?)),
            ExprKind::Or(terms) => Typed::boolean(Expr::Or(conditions(terms)?)),
            ExprKind::Not(operand) => Typed::boolean(self.condition(scope, operand)?.negated()),
            ExprKind::IsNull(operand) => {
                Typed::boolean(self.expression(scope, operand)?.expr.null_test())
            }
            ExprKind::Literal(literal) => Typed::constant(&Datum::from_literal(literal)?)?,
            ExprKind::Column(column) => self.column(scope, column)?,
            ExprKind::Range(..) => {
                return Err(invalid(
                    1200,
                    "* and ranges stand for several fields, and one is needed here",
                ));
            }
            ExprKind::Call(name, args) => self.call(scope, name, args)?,
            ExprKind::Invoke { class, method, args } => {
                let pieces = self.all_pieces(scope, args)?;
                let (spread, names) =
                    (pieces.iter().any(Piece::is_open), [class.clone(), method.clone()]);
                self.java_call(
                    scope,
                    "skep.pig.Invoke",
                    &names,
                    arguments_of(pieces),
                    spread,
                    None,
                )?
            }
            ExprKind::Project(value, columns) => self.project(scope, value, columns)?,
            ExprKind::Lookup(map, key) => self.lookup(scope, map, key.as_deref())?,
            ExprKind::Cast(value, ty) => {
                let value = self.expression(scope, value)?;
                self.checked_cast(value, ty)?
            }
            ExprKind::Negate(operand) => self.negate(scope, operand)?,
            ExprKind::Arithmetic(first, rest) => {
                let first = self.expression(scope, first)?;
                rest.iter().try_fold(first, |left, (operator, right)| {
                    let right = self.expression(scope, right)?;
                    self.arithmetic(left, *operator, right)
                })?
            }
            ExprKind::Compare(left, comparison, right) => {
                let (left, right) = (self.expression(scope, left)?, self.expression(scope, right)?);
                Typed::boolean(self.compare(left, *comparison, right)?)
            }
            ExprKind::Matches(text, pattern) => {
                let args = vec![self.expression(scope, text)?, self.expression(scope, pattern)?];
                self.builtin(MATCHES, &[], args, false, expr.span)?
            }
            ExprKind::In(value, candidates) => self.among(scope, value, candidates)?,
            ExprKind::Case { operand, branches, otherwise } => {
                self.case(scope, operand.as_deref(), branches, otherwise.as_deref())?
            }
        })
    }

    fn lookup(&mut self, scope: &mut Scope, map: &ast::Expr, key: Option<&str>) -> Result<Typed> {
        let map = self.expression(scope, map)?;
        let value =
            if let Type::Map(value) = &map.ty { (**value).clone() } else { Type::Bytearray };
        let map = self.checked_cast(map, &Type::map(value.clone()))?;
        Ok(key.map_or(Typed::null(value.clone()), |key| {
            operate(Operator::Lookup(key.to_owned()), vec![map], value)
        }))
    }

    fn negate(&mut self, scope: &mut Scope, operand: &ast::Expr) -> Result<Typed> {
        let value = self.expression(scope, operand)?;
        let ty = if value.ty == Type::Bytearray { Type::Double } else { value.ty.clone() };
        if !ty.is_number() {
            return Err(invalid(
                1041,
                format!("Only a number or a bytearray can be negated, and this is {ty}"),
            ));
        }
        let is_constant = matches!(value.expr, Expr::Literal(..));
        let mut negated = operate(Operator::Negate, vec![self.cast(value, &ty)?], ty);
        if is_constant {
            negated.expr = Expr::Literal(self.constant(&negated.expr)?, negated.expr.ty());
        }
        Ok(negated)
    }

    pub(super) fn arithmetic(
        &self,
        left: Typed,
        operator: Arithmetic,
        right: Typed,
    ) -> Result<Typed> {
        let ty = common(&left.ty, &right.ty)
            .map(|ty| if ty == Type::Bytearray { Type::Double } else { ty });
        let is_allowed = |ty: &Type| match operator {
            Arithmetic::Remainder => matches!(ty, Type::Int | Type::Long | Type::BigInteger),
            _ => ty.is_number(),
        };
        let ty = ty.filter(is_allowed).ok_or_else(|| incompatible(operator, &left, &right))?;
        Ok(operate(
            Operator::Arithmetic(operator),
            vec![self.cast(left, &ty)?, self.cast(right, &ty)?],
            ty,
        ))
    }

    fn compare(&self, left: Typed, comparison: Comparison, right: Typed) -> Result<Expr> {
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let ty = common(&left.ty, &right.ty)
            .filter(|ty| !ty.is_bag() && (is_equality || !ty.is_complex()));
        let ty = ty.ok_or_else(|| incompatible(comparison, &left, &right))?;
        let comparison = match comparison {
            Comparison::Equal => plan::Comparison::Equal,
            Comparison::NotEqual => plan::Comparison::NotEqual,
            Comparison::Less => plan::Comparison::Less,
            Comparison::LessOrEqual => plan::Comparison::LessOrEqual,
            Comparison::Greater => plan::Comparison::Greater,
            Comparison::GreaterOrEqual => plan::Comparison::GreaterOrEqual,
        };
        Ok(self.cast(left, &ty)?.key().compare(comparison, self.cast(right, &ty)?.key()))
    }

    fn among(
        &mut self,
        scope: &mut Scope,
        value: &ast::Expr,
        candidates: &[ast::Expr],
    ) -> Result<Typed> {
        let value = self.expression(scope, value)?;
        let candidates = candidates
            .iter()
            .map(|candidate| self.expression(scope, candidate))
            .collect::<Result<Vec<_>>>()?;
        let ty = common(&value.ty, &candidates[0].ty)
            .filter(|ty| !ty.is_complex() && !candidates[0].needs_key());
        let constant = |candidate: &Typed| match &candidate.expr {
            Expr::Literal(constant, _) if Some(&candidate.ty) == ty.as_ref() => {
                Some(constant.clone())
            }
            _ => None,
        };
        if let (Some(constants), Some(ty)) = (candidates.iter().map(constant).collect(), &ty) {
            return Ok(Typed::boolean(Expr::In(self.cast(value, ty)?.expr.into(), constants)));
        }
        let tests = candidates
            .into_iter()
            .map(|candidate| self.compare(value.clone(), Comparison::Equal, candidate));
        Ok(Typed::boolean(Expr::Or(tests.collect::<Result<_>>()?)))
    }

    /// A condition that is null makes the result null.
    fn case(
        &mut self,
        scope: &mut Scope,
        operand: Option<&ast::Expr>,
        branches: &[(ast::Expr, ast::Expr)],
        otherwise: Option<&ast::Expr>,
    ) -> Result<Typed> {
        let operand = operand.map(|operand| self.expression(scope, operand)).transpose()?;
        let (mut tests, mut results) = (Vec::new(), Vec::new());
        let mut branches: Vec<_> = branches.iter().collect();
        if operand.is_some() {
            // Pig compares the operand with the last value first.
            branches.reverse();
        }
        for (test, result) in branches {
            let test = match &operand {
                Some(operand) => self
                    .expression(scope, test)
                    .and_then(|value| self.compare(operand.clone(), Comparison::Equal, value))?,
                None => self.condition(scope, test)?,
            };
            tests.push(if test.purity() == Purity::Stateful { scope.hold(test) } else { test });
            results.push(self.expression(scope, result)?);
        }
        let otherwise = otherwise.map_or(Ok(Typed::null(Type::Bytearray)), |otherwise| {
            self.expression(scope, otherwise)
        })?;
        let ty = results.iter().try_rfold(otherwise.ty.clone(), |later, result| {
            let message = || format!("The results of a choice must have compatible types, and these are {} and {later}", result.ty);
            chosen(&result.ty, &later).ok_or_else(|| invalid(1050, message()))
        })?;
        let first = &results[0];
        let name = first
            .name
            .clone()
            .or_else(|| otherwise.name.clone().filter(|_| first.is_null_constant()));
        let mut arms = Vec::new();
        for (test, result) in tests.into_iter().zip(results) {
            let unknown = may_be_null(&test)
                .then(|| (test.clone().null_test(), Typed::null(ty.clone()).expr));
            arms.push((test, self.cast(result, &ty)?.expr));
            arms.extend(unknown);
        }
        Ok(Typed::new(Expr::Case(arms, self.cast(otherwise, &ty)?.expr.into()), ty).named(name))
    }
}

fn may_be_null(test: &Expr) -> bool {
    match test {
        Expr::IsNull(_) => false,
        Expr::Not(_) | Expr::And(_) | Expr::Or(_) => test.children().into_iter().any(may_be_null),
        _ => true,
    }
}
