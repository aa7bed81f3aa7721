//! Hive's functions from Pig: HiveUDF, HiveUDAF and HiveUDTF, and the two built-ins that are the same in both.

use std::sync::Arc;

use arrow::array::ArrayRef;
use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_engine::plan::{Expr, ScalarCall};
use skep_functions::{Arg, BoundScalar, Call, Environment};
use skep_kernel::{GeneratorRecipe, Purity, Recipe, ScalarKernel, ScalarRecipe};
use skep_pig_functions::data::{Datum, physical};
use skep_piglatin::ast::Literal;
use skep_piglatin::{Type, parse_constant};
use skep_values::{Type as Physical, Value, column};

use super::aggregate::fold;
use super::bag::Bag;
use super::names::Scope;
use super::typed::{Typed, call};
use super::{Binder, invalid};
use crate::hive_values::{Conversion, hive_type, pig_type};

impl Binder<'_> {
    fn environment(&self) -> Arc<Environment> {
        let settings = self.session.settings();
        Arc::new(Environment {
            time_zone: settings.zone,
            now: i128::from(settings.now) * 1_000_000,
            ..Environment::default()
        })
    }

    pub(super) fn hive_call(&self, name: &str, args: &[Expr]) -> Call {
        let arg = |expr: &Expr| Arg {
            ty: expr.ty(),
            constant: if let Expr::Literal(value, _) = expr { Some(value.clone()) } else { None },
        };
        Call {
            name: name.to_lowercase(),
            args: args.iter().map(arg).collect(),
            environment: self.environment(),
        }
    }

    /// The arguments cast, by Hive's rules, to the types that a function wants.
    fn hive_args(&self, args: Vec<Expr>, types: &[Physical]) -> Result<Vec<Expr>> {
        let cast = |(arg, ty): (Expr, &Physical)| match arg.ty() == *ty {
            true => Ok(arg),
            false => {
                Ok(scalar(skep_functions::cast(&arg.ty(), ty, &self.environment())?, vec![arg]))
            }
        };
        args.into_iter().zip(types).map(cast).collect()
    }

    fn hive_scalar(&self, name: &str, args: Vec<Expr>) -> Result<Expr> {
        let function = skep_functions::scalar(self.hive_call(name, &args))?;
        let args = self.hive_args(args, &function.args)?;
        Ok(scalar(function, args))
    }

    pub(crate) fn to_hive(&self, value: Typed, ty: Physical) -> Expr {
        if physical(&value.ty) == ty && value.ty != Type::Bytearray {
            return value.expr;
        }
        let conversion = Conversion {
            pig: value.ty,
            hive: ty.clone(),
            to_hive: true,
            zone: self.session.zone(),
        };
        call(conversion, Purity::Fallible, vec![value.expr], ty)
    }

    pub(super) fn of_hive(&self, value: Expr) -> Result<Typed> {
        let (hive, pig) = (value.ty(), pig_type(&value.ty())?);
        if physical(&pig) == hive && pig != Type::Bytearray {
            return Ok(Typed::new(value, pig));
        }
        let conversion =
            Conversion { pig: pig.clone(), hive, to_hive: false, zone: self.session.zone() };
        Ok(Typed::new(call(conversion, Purity::Fallible, vec![value], physical(&pig)), pig))
    }

    /// `options` are the function's name and, optionally, a tuple of the arguments that are constant.
    pub(super) fn hive_function(
        &self,
        scope: &mut Scope,
        kind: &str,
        options: &[String],
        args: Vec<Typed>,
    ) -> Result<Typed> {
        let name = options.first().ok_or_else(|| {
            invalid(1200, format!("{kind} needs the name of a function, given with DEFINE"))
        })?;
        if name.contains('.') {
            return Err(Error::unsupported(format!(
                "{kind} with the class {name} in place of a built-in's name"
            )));
        }
        let bag = args.first().filter(|arg| kind == "HiveUDAF" && arg.ty.is_bag()).map(Bag::of);
        let mut args = bag.as_ref().map_or(args, |bag| bag.tuple.whole());
        if let Some(Literal::Tuple(constants)) =
            options.get(1).map(|text| parse_constant(&text.replace('"', "'"))).transpose()?
        {
            for (arg, constant) in
                args.iter_mut().zip(&constants).filter(|(_, constant)| **constant != Literal::Null)
            {
                *arg = Typed::constant(&Datum::from_literal(constant)?)?;
            }
        }
        let args: Vec<Expr> = args
            .into_iter()
            .map(|arg| (hive_type(&arg.ty), arg))
            .map(|(ty, arg)| self.to_hive(arg, ty))
            .collect();
        self.of_hive(match (kind, bag) {
            ("HiveUDF", _) => self.hive_scalar(name, args)?,
            ("HiveUDTF", _) => {
                let function = skep_functions::generator(self.hive_call(name, &args))?;
                let ty = match &function.returns[..] {
                    [only] if matches!(only.ty, Physical::Struct(_)) => only.ty.clone(),
                    all => Physical::Struct(all.into()),
                };
                let is_bare = matches!(&function.returns[..], [only] if only.ty == ty);
                call(
                    Rows { recipe: function.recipe, is_bare },
                    Purity::Fallible,
                    self.hive_args(args, &function.args)?,
                    Physical::array(ty),
                )
            }
            (_, Some(bag)) => {
                let function = skep_functions::aggregate(self.hive_call(name, &args))?;
                let args = self.hive_args(args, &function.args)?;
                fold(scope, &bag, function, args, false)
            }
            _ => return Err(invalid(1045, "HiveUDAF takes a bag")),
        })
    }

    /// Unlike Hive's `printf`, it gives null where an argument is null.
    pub(super) fn sprintf(&self, args: Vec<Typed>) -> Result<Typed> {
        let has_null = Expr::Or(args.iter().map(|arg| arg.expr.clone().null_test()).collect());
        let printable = |arg: Typed| match arg.ty {
            _ if arg.ty.is_number() || arg.ty == Type::Boolean => Ok(arg.expr),
            _ => Ok(self.cast(arg, &Type::Chararray)?.expr),
        };
        let text =
            self.hive_scalar("printf", args.into_iter().map(printable).collect::<Result<_>>()?)?;
        Ok(Typed::new(
            Expr::Case(vec![(has_null, Expr::null(Physical::String))], text.into()),
            Type::Chararray,
        ))
    }

    pub(super) fn seeded_random(&self, seed: &str) -> Result<Typed> {
        let seed = seed.parse().map_err(|_| {
            invalid(1200, format!("The seed of RANDOM must be a long, not '{seed}'"))
        })?;
        Ok(Typed::new(
            self.hive_scalar("rand", vec![Expr::Literal(Value::Int(seed), Physical::BigInt)])?,
            Type::Double,
        ))
    }
}

fn scalar(function: BoundScalar, args: Vec<Expr>) -> Expr {
    Expr::Call(Box::new(ScalarCall {
        ty: function.returns,
        purity: function.purity,
        args,
        recipe: function.recipe,
    }))
}

/// The list of the rows that a table function makes of each row. A bare result is one column that is a struct already.
#[derive(Debug, Serialize, Deserialize)]
struct Rows {
    recipe: Recipe<dyn GeneratorRecipe>,
    is_bare: bool,
}

#[typetag::serde(name = "RowsOfTableFunction")]
impl ScalarRecipe for Rows {
    fn name(&self) -> &str {
        self.recipe.name()
    }

    fn start(&self, context: &Context, stream: usize) -> Result<ScalarKernel> {
        let (mut kernel, is_bare) = (self.recipe.start(context, stream)?, self.is_bare);
        Ok(Box::new(move |args, rows| {
            let args: Vec<ArrayRef> = args.iter().map(|arg| arg.column(rows)).collect();
            let mut made = kernel.generate(&args, rows)?;
            let mut lengths = vec![0; rows];
            made.parents.values().iter().for_each(|&row| lengths[row as usize] += 1);
            let items = if is_bare {
                made.columns.remove(0)
            } else {
                column::structure(made.columns, None, made.parents.len())
            };
            Ok(column::list(arrow::buffer::OffsetBuffer::from_lengths(lengths), items, None))
        }))
    }
}
