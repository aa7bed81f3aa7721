//! `TRANSFORM`, `MAP` and `REDUCE`: a select list whose rows go through a script.

use std::sync::Arc;

use skep_base::Result;
use skep_engine::plan::{Column, Expr, Plan};
use skep_hiveql::ast;
use skep_kernel::{Recipe, StreamRecipe};
use skep_values::{Field, Type};

use super::query::rename;
use super::{Binder, Output, data_type};
use crate::user;

pub struct Transform {
    recipe: Recipe<dyn StreamRecipe>,
    pub args: Vec<Expr>,
    pub outputs: Vec<Output>,
}

impl Transform {
    pub fn over(self, input: Plan) -> Plan {
        let columns = self.outputs.into_iter().map(|output| output.column).collect();
        Plan::Stream { input: input.into(), recipe: self.recipe, args: self.args, columns }
    }
}

impl Binder<'_> {
    pub(super) fn transform(&mut self, written: &ast::Transform) -> Result<Transform> {
        let args = self.list(&written.args, true)?;
        let mut outputs = Vec::new();
        for column in &written.columns {
            outputs.push(Output::new("", Column::new(data_type(&column.data_type)?)));
        }
        let names: Vec<_> = written.columns.iter().map(|column| column.name.clone()).collect();
        rename(outputs.iter_mut(), &names)?;
        if outputs.is_empty() {
            outputs
                .extend(["key", "value"].map(|name| Output::new(name, Column::new(Type::String))));
        }
        let given = args
            .iter()
            .enumerate()
            .map(|(index, arg)| Field::new(format!("_col{index}"), arg.ty()));
        let taken =
            outputs.iter().map(|output| Field::new(output.name.clone(), output.column.ty.clone()));
        let script =
            user::transform::script(self.session, written, given.collect(), taken.collect())
                .map_err(|error| error.at(written.span))?;
        Ok(Transform { recipe: Recipe(Arc::new(script)), args, outputs })
    }
}
