//! Expressions as a graph in which what is written twice is one node.

use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::DataType;
use foldhash::HashMap;
use skep_base::{Context, Error, Result};
use skep_kernel::{Purity, Recipe, ScalarRecipe};
use skep_values::{Value, column};

use super::Evaluator;
use super::repeats::sparing;
use crate::keys::KeyTable;
use crate::plan::{Column, Comparison, Expr};

pub struct Program {
    pub(super) nodes: Vec<Node>,
    pub(super) results: Vec<usize>,
    /// Each with whether rows with the same arguments may share a call.
    recipes: Vec<(Recipe<dyn ScalarRecipe>, bool)>,
}

pub(super) struct Node {
    pub action: Action,
    /// In the order of `Expr::children`.
    pub args: Vec<usize>,
    pub data_type: DataType,
    /// The least pure call at or under it, if there is any call.
    pub calls: Option<Purity>,
    pub is_repeated: bool,
}

pub(super) enum Action {
    Input(usize),
    Literal(ArrayRef),
    /// The position of its kernel.
    Call(usize),
    Compare(Comparison),
    And,
    Or,
    Not,
    IsNull,
    In {
        members: Box<KeyTable>,
        has_null: bool,
    },
    Case,
    Coalesce,
}

impl Program {
    pub fn compile(exprs: &[Expr], input: &[Column]) -> Result<Arc<Program>> {
        let mut compiler = Compiler {
            program: Program { nodes: Vec::new(), results: Vec::new(), recipes: Vec::new() },
            positions: input
                .iter()
                .enumerate()
                .map(|(position, column)| (column.id, position))
                .collect(),
            known: HashMap::default(),
        };
        compiler.program.results =
            exprs.iter().map(|expr| compiler.add(expr)).collect::<Result<_>>()?;
        Ok(Arc::new(compiler.program))
    }

    pub fn start(self: &Arc<Self>, context: &Context, stream: usize) -> Result<Evaluator> {
        let kernels = self.recipes.iter().map(|(recipe, may_share)| {
            recipe
                .start(context, stream)
                .map(|kernel| if *may_share { sparing(kernel) } else { kernel })
        });
        Ok(Evaluator { program: self.clone(), kernels: kernels.collect::<Result<_>>()? })
    }
}

struct Compiler {
    program: Program,
    positions: HashMap<u64, usize>,
    known: HashMap<(Vec<u8>, Vec<usize>), usize>,
}

impl Compiler {
    fn add(&mut self, expr: &Expr) -> Result<usize> {
        let args =
            expr.children().into_iter().map(|arg| self.add(arg)).collect::<Result<Vec<_>>>()?;
        let own = if let Expr::Call(call) = expr { Some(call.purity) } else { None };
        let calls = args.iter().map(|&arg| self.program.nodes[arg].calls).fold(own, Option::max);
        let number = self.program.nodes.len();
        if own < Some(Purity::Ordered) {
            let first = *self.known.entry((signature(expr)?, args.clone())).or_insert(number);
            if first != number {
                self.program.nodes[first].is_repeated = true;
                return Ok(first);
            }
        }
        let action = self.action(expr)?;
        let data_type = expr.ty().arrow();
        self.program.nodes.push(Node { action, args, data_type, calls, is_repeated: false });
        Ok(number)
    }

    fn action(&mut self, expr: &Expr) -> Result<Action> {
        Ok(match expr {
            Expr::Column(column) => {
                Action::Input(*self.positions.get(&column.id).ok_or_else(|| {
                    Error::internal(format!("no step of the plan gives column #{}", column.id))
                })?)
            }
            Expr::Literal(value, ty) => {
                Action::Literal(column::from_values(ty, std::slice::from_ref(value)))
            }
            Expr::Call(call) => {
                let may_share = call.purity <= Purity::Fallible && call.recipe.is_quiet();
                self.program.recipes.push((call.recipe.clone(), may_share));
                Action::Call(self.program.recipes.len() - 1)
            }
            Expr::In(operand, values) => {
                let mut members = Box::<KeyTable>::default();
                members.intern(&[column::from_values(&operand.ty(), values)], values.len())?;
                Action::In { members, has_null: values.iter().any(Value::is_null) }
            }
            Expr::Compare(comparison, ..) => Action::Compare(*comparison),
            Expr::And(_) => Action::And,
            Expr::Or(_) => Action::Or,
            Expr::Not(_) => Action::Not,
            Expr::IsNull(_) => Action::IsNull,
            Expr::Case(..) => Action::Case,
            Expr::Coalesce(_) => Action::Coalesce,
        })
    }
}

/// All that tells an expression from another with the same arguments.
fn signature(expr: &Expr) -> Result<Vec<u8>> {
    match expr {
        Expr::Column(column) => postcard::to_stdvec(&('c', column.id)),
        Expr::Literal(value, ty) => postcard::to_stdvec(&('l', value, ty)),
        Expr::Call(call) => postcard::to_stdvec(&('f', &call.recipe, &call.ty)),
        Expr::Compare(comparison, ..) => postcard::to_stdvec(&('=', comparison)),
        Expr::In(_, values) => postcard::to_stdvec(&('i', values)),
        Expr::And(_) => Ok(b"&".into()),
        Expr::Or(_) => Ok(b"|".into()),
        Expr::Not(_) => Ok(b"!".into()),
        Expr::IsNull(_) => Ok(b"0".into()),
        Expr::Case(..) => Ok(b"?".into()),
        Expr::Coalesce(_) => Ok(b":".into()),
    }
    .map_err(Error::internal)
}
