//! Random expressions, and their values for one row.

use std::cmp::Ordering;

use skep_engine::plan::{Column, Comparison, Expr, SortKey};
use skep_values::{Type, Value};

use crate::tables::Maker;
use crate::values::{compare, value};

impl Maker {
    fn literal(&mut self, ty: &Type) -> Value {
        value(&mut self.random, ty, self.variety)
    }

    /// A column of this type, if there is one.
    pub fn column_of(&mut self, columns: &[Column], ty: &Type) -> Expr {
        let fitting: Vec<&Column> = columns.iter().filter(|column| column.ty == *ty).collect();
        if fitting.is_empty() {
            Expr::Literal(self.literal(ty), ty.clone())
        } else {
            self.choose(&fitting).expr()
        }
    }

    pub fn expr(&mut self, columns: &[Column], ty: &Type, depth: usize) -> Expr {
        let inner = |maker: &mut Maker| maker.expr(columns, ty, depth.saturating_sub(1));
        match self.random.u8(..if depth == 0 { 6 } else { 9 }) {
            0 => Expr::Literal(self.literal(ty), ty.clone()),
            1..6 => self.column_of(columns, ty),
            6 => Expr::Coalesce(vec![inner(self), inner(self), inner(self)]),
            _ => {
                let branches =
                    (0..self.random.u8(1..3)).map(|_| (self.test(columns, depth - 1), inner(self)));
                Expr::Case(branches.collect(), inner(self).into())
            }
        }
    }

    /// Mostly a plain column.
    pub fn key(&mut self, columns: &[Column]) -> Expr {
        let column = self.choose(columns);
        if self.random.u8(..5) == 0 { self.expr(columns, &column.ty, 1) } else { column.expr() }
    }

    pub fn sort_keys(&mut self, columns: &[Column], count: usize) -> Vec<SortKey> {
        let key = |_| SortKey {
            expr: self.key(columns),
            descending: self.random.bool(),
            nulls_first: self.random.bool(),
        };
        (0..count).map(key).collect()
    }

    pub fn test(&mut self, columns: &[Column], depth: usize) -> Expr {
        use Comparison::*;
        let (column, below) = (self.choose(columns), depth.saturating_sub(1));
        let terms = |maker: &mut Maker| {
            (0..maker.random.u8(2..4)).map(|_| maker.test(columns, below)).collect()
        };
        match self.random.u8(..if depth == 0 { 7 } else { 13 }) {
            0 => column.expr().null_test(),
            1 => Expr::In(column.expr().into(), (0..4).map(|_| self.literal(&column.ty)).collect()),
            2..7 => {
                let comparison = self.choose(&[
                    Equal,
                    NotEqual,
                    Less,
                    LessOrEqual,
                    Greater,
                    GreaterOrEqual,
                    Same,
                ]);
                column.expr().compare(comparison, self.expr(columns, &column.ty, below))
            }
            7 => self.test(columns, below).negated(),
            8 => Expr::And(terms(self)),
            9 => {
                let equality = |_| {
                    column
                        .expr()
                        .compare(Equal, Expr::Literal(self.literal(&column.ty), column.ty.clone()))
                };
                Expr::Or((0..5).map(equality).collect())
            }
            10 => {
                let common = self.test(columns, 0);
                Expr::Or(
                    (0..2)
                        .map(|_| Expr::And(vec![self.test(columns, 0), common.clone()]))
                        .collect(),
                )
            }
            _ => Expr::Or(terms(self)),
        }
    }
}

pub fn evaluate(expr: &Expr, columns: &[Column], row: &[Value]) -> Value {
    let of = |expr: &Expr| evaluate(expr, columns, row);
    let logic = |values: Vec<Value>, deciding: bool| match () {
        _ if values.contains(&Value::Boolean(deciding)) => Value::Boolean(deciding),
        _ if values.contains(&Value::Null) => Value::Null,
        _ => Value::Boolean(!deciding),
    };
    match expr {
        Expr::Column(column) => {
            row[columns.iter().position(|other| other.id == column.id).unwrap()].clone()
        }
        Expr::Literal(value, _) => value.clone(),
        Expr::Compare(comparison, left, right) => compared(*comparison, &of(left), &of(right)),
        Expr::And(terms) => logic(terms.iter().map(of).collect(), false),
        Expr::Or(terms) => logic(terms.iter().map(of).collect(), true),
        Expr::Not(operand) => {
            of(operand).as_boolean().map_or(Value::Null, |value| Value::Boolean(!value))
        }
        Expr::IsNull(operand) => Value::Boolean(of(operand).is_null()),
        Expr::In(operand, values) => logic(
            values.iter().map(|value| compared(Comparison::Equal, &of(operand), value)).collect(),
            true,
        ),
        Expr::Case(branches, otherwise) => of(branches
            .iter()
            .find(|(when, _)| passes(when, columns, row))
            .map_or(&**otherwise, |(_, then)| then)),
        Expr::Coalesce(terms) => {
            terms.iter().map(of).find(|value| !value.is_null()).unwrap_or(Value::Null)
        }
        Expr::Call(_) => unreachable!("no calls are made"),
    }
}

pub fn passes(test: &Expr, columns: &[Column], row: &[Value]) -> bool {
    evaluate(test, columns, row) == Value::Boolean(true)
}

fn compared(comparison: Comparison, left: &Value, right: &Value) -> Value {
    let ordering = compare(left, right);
    Value::Boolean(match comparison {
        Comparison::Same => ordering.is_eq(),
        _ if left.is_null() || right.is_null() => return Value::Null,
        Comparison::Equal => ordering.is_eq(),
        Comparison::NotEqual => ordering.is_ne(),
        Comparison::Less => ordering.is_lt(),
        Comparison::LessOrEqual => ordering.is_le(),
        Comparison::Greater => ordering.is_gt(),
        Comparison::GreaterOrEqual => ordering.is_ge(),
    })
}

/// The order of groups and partitions.
pub fn natural(keys: &[Expr]) -> Vec<SortKey> {
    keys.iter()
        .map(|key| SortKey { expr: key.clone(), descending: false, nulls_first: false })
        .collect()
}

pub fn compare_by(keys: &[SortKey], columns: &[Column], one: &[Value], two: &[Value]) -> Ordering {
    let ordering = |key: &SortKey| {
        let (one, two) = (evaluate(&key.expr, columns, one), evaluate(&key.expr, columns, two));
        let is_reversed =
            if one.is_null() || two.is_null() { !key.nulls_first } else { key.descending };
        if is_reversed { compare(&two, &one) } else { compare(&one, &two) }
    };
    keys.iter().map(ordering).find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
}
