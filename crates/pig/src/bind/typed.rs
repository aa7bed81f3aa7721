//! An expression of the engine with its Pig type, and what is known of its inside.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use skep_base::Result;
use skep_engine::plan::{Column, Expr, ScalarCall};
use skep_kernel::{Purity, Recipe, ScalarRecipe};
use skep_pig_functions::data::{Datum, literal, physical};
use skep_pig_functions::{Operation, Operator};
use skep_piglatin::{Field, Type};
use skep_values::{Type as Physical, Value};

use super::bag::Bag;

#[derive(Clone)]
pub struct Typed {
    pub expr: Expr,
    pub ty: Type,
    pub name: Option<String>,
    /// For a tuple that is never null: all its fields or, where their number is unknown, some of the first.
    /// Reading these in place of `expr` lets the engine drop the fields that no one wants.
    pub parts: Vec<Typed>,
    /// For a bag that is held as a list for each field.
    pub bag: Option<Rc<Bag>>,
    /// What Pig holds, and so writes, where that [may not fit the type](super::ragged).
    pub actual: Option<Rc<Typed>>,
}

pub fn call(
    recipe: impl ScalarRecipe + 'static,
    purity: Purity,
    args: Vec<Expr>,
    ty: Physical,
) -> Expr {
    Expr::Call(Box::new(ScalarCall { ty, purity, args, recipe: Recipe(Arc::new(recipe)) }))
}

pub fn operate_in(zone: &str, operator: Operator, args: Vec<Typed>, returns: Type) -> Typed {
    let (types, args) = args.into_iter().map(|arg| (arg.ty, arg.expr)).unzip();
    let operation =
        Operation { operator, args: types, returns: returns.clone(), zone: zone.to_owned() };
    let purity = operation.purity();
    Typed::new(call(operation, purity, args, physical(&returns)), returns)
}

/// For the operators that read no date and time from text.
pub fn operate(operator: Operator, args: Vec<Typed>, returns: Type) -> Typed {
    operate_in("UTC", operator, args, returns)
}

impl Typed {
    pub fn new(expr: Expr, ty: Type) -> Self {
        Self { expr, ty, name: None, parts: Vec::new(), bag: None, actual: None }
    }

    pub fn boolean(expr: Expr) -> Self {
        Self::new(expr, Type::Boolean)
    }

    pub fn null(ty: Type) -> Self {
        Self::new(Expr::null(physical(&ty)), ty)
    }

    pub fn constant(value: &Datum) -> Result<Self> {
        let ty = value.ty();
        Ok(Self::new(Expr::Literal(literal(value, &ty)?, physical(&ty)), ty))
    }

    pub fn of_column(column: &Column, field: &Field) -> Self {
        Self::new(column.expr(), field.ty.clone()).named(field.name.clone())
    }

    /// There must be a field.
    pub fn tuple(parts: Vec<Typed>) -> Self {
        let ty = Type::Tuple(parts.iter().map(Self::field).collect());
        Self { parts: parts.clone(), ..operate(Operator::Tuple, parts, ty) }
    }

    pub fn named(self, name: Option<String>) -> Self {
        Self { name, ..self }
    }

    pub fn field(&self) -> Field {
        Field { name: self.name.clone(), ty: self.ty.clone() }
    }

    pub fn plain(self) -> Self {
        Self { parts: Vec::new(), bag: None, actual: None, ..self }
    }

    /// What Pig holds, if that or some field of it may not fit the type.
    pub fn held(&self) -> Option<Self> {
        let has_misfit = || !self.is_open() && self.parts.iter().any(|part| part.held().is_some());
        let whole = self.actual.as_deref().map(|actual| actual.clone().named(self.name.clone()));
        whole.or_else(|| {
            has_misfit().then(|| Self::tuple(self.parts.iter().map(Self::or_held).collect()))
        })
    }

    pub fn or_held(&self) -> Self {
        self.held().unwrap_or_else(|| self.clone())
    }

    /// For a tuple that may have more or fewer fields than its schema, what it has.
    pub fn ragged(&self) -> Option<&Self> {
        self.actual.as_deref().filter(|actual| actual.is_open())
    }

    /// The same value, with `change` applied to each expression that makes it up.
    pub fn rebuilt(&self, change: &mut dyn FnMut(&Expr) -> Expr) -> Self {
        let value = match self.spool() {
            Some(spool) => Self::spooled(change(spool), self.ty.clone()),
            None => Self::new(change(&self.expr), self.ty.clone()),
        };
        let actual = self.held().map(|actual| actual.rebuilt(change).into());
        Self { actual, ..value.named(self.name.clone()) }
    }

    pub fn is_null_constant(&self) -> bool {
        matches!(self.expr, Expr::Literal(Value::Null, _))
    }

    /// Whether this is a tuple, or the row of a relation, with no schema.
    pub fn is_open(&self) -> bool {
        self.ty == Type::ANY_TUPLE
    }

    /// A field of a tuple. Where the schema is known, it has that field.
    pub fn part(&self, index: usize) -> Self {
        self.parts.get(index).cloned().unwrap_or_else(|| {
            let field =
                self.ty.fields().get(index).cloned().unwrap_or(Field::unnamed(Type::Bytearray));
            operate(Operator::Field(index), vec![self.clone()], field.ty).named(field.name)
        })
    }

    /// The fields of a tuple with a schema, or else the tuple itself.
    pub fn whole(&self) -> Vec<Self> {
        if self.is_open() {
            vec![self.clone()]
        } else {
            (0..self.ty.fields().len()).map(|index| self.part(index)).collect()
        }
    }

    /// Whether values that Pig holds equal can have different columns.
    pub fn needs_key(&self) -> bool {
        fn needs(ty: &Type) -> bool {
            matches!(ty, Type::DateTime | Type::BigDecimal | Type::Bag { .. } | Type::Map(_))
                || ty.fields().iter().any(|field| needs(&field.ty))
        }
        self.is_fraction() || needs(&self.ty)
    }

    /// To Pig, unlike the engine, -0.0 is less than 0.0.
    pub fn is_fraction(&self) -> bool {
        matches!(self.ty, Type::Float | Type::Double)
    }

    /// What the engine must compare, hash or sort in place of this.
    pub fn key(&self) -> Expr {
        let ty = if self.is_fraction() { Type::Long } else { Type::Bytearray };
        if self.needs_key() {
            operate(Operator::Key, vec![self.clone()], ty).expr
        } else {
            self.expr.clone()
        }
    }

    /// Whether, as the key of a JOIN or a COGROUP, it matches nothing: it is null, or a tuple with a null field.
    pub fn is_unmatchable(&self) -> Expr {
        let fields = if matches!(self.ty, Type::Tuple(_)) && !self.is_open() {
            self.whole()
        } else {
            vec![self.clone()]
        };
        Expr::Or(fields.into_iter().map(|field| field.expr.null_test()).collect())
    }

    /// The same over other columns. It must hold no bag as lists.
    pub fn over(&self, columns: &HashMap<Column, Column>) -> Self {
        let moved = self.rebuilt(&mut |expr| {
            let mut expr = expr.clone();
            expr.substitute(&|column| columns.get(column).map(Column::expr));
            expr
        });
        let actual = self.actual.as_deref().map(|actual| actual.over(columns).into());
        Self { parts: self.parts.iter().map(|part| part.over(columns)).collect(), actual, ..moved }
    }
}

/// A piece of a row: one field, or a tuple of unknown length whose fields go in its place.
#[derive(Clone)]
pub enum Piece {
    Field(Typed),
    Open(Typed),
}

impl Piece {
    /// The pieces of a tuple, with `prefix::` before each name where there is a prefix.
    pub fn of(tuple: &Typed, prefix: Option<&str>) -> Vec<Piece> {
        if tuple.is_open() {
            return vec![Piece::Open(tuple.clone())];
        }
        let qualified = |name: &String| {
            prefix.map_or_else(|| name.clone(), |prefix| format!("{prefix}::{name}"))
        };
        tuple
            .whole()
            .into_iter()
            .map(|part| Piece::Field(Typed { name: part.name.as_ref().map(qualified), ..part }))
            .collect()
    }

    pub fn is_open(&self) -> bool {
        matches!(self, Piece::Open(_))
    }

    pub fn into_value(self) -> Typed {
        let (Piece::Field(value) | Piece::Open(value)) = self;
        value
    }

    /// The tuple of these, which has a schema unless one of them is open.
    pub fn row(pieces: Vec<Piece>) -> Typed {
        let spread: Vec<bool> = pieces.iter().map(Piece::is_open).collect();
        let mut values: Vec<Typed> = pieces.into_iter().map(Piece::into_value).collect();
        match spread[..] {
            [true] if !values[0].parts.is_empty() => values.remove(0),
            _ if spread.is_empty() || spread.contains(&true) => operate(
                Operator::Splice(spread),
                values.iter().map(Typed::or_held).collect(),
                Type::ANY_TUPLE,
            ),
            _ => Typed::tuple(values),
        }
    }
}
