//! `UDF` and `GenericUDF`.

use skep_base::{Context, Result};
use skep_kernel::{ScalarKernel, ScalarRecipe};

use super::{Instance, JavaCall};
use crate::jvm::Frame;

const EVALUATE: u8 = 2;
const CLOSE: u8 = 3;

/// Opened on the first row: many streams never have one, and in a branch of CASE none may.
struct Function {
    call: JavaCall,
    context: Context,
    instance: Option<Instance>,
}

impl Drop for Function {
    fn drop(&mut self) {
        // Its rows are all delivered, so a failure here can only be told.
        if let Some(Err(error)) =
            self.instance.as_mut().map(|instance| instance.send(Frame::new(CLOSE)))
        {
            self.context.console.inform(&format!("On closing, {error}"));
        }
    }
}

#[typetag::serde]
impl ScalarRecipe for JavaCall {
    fn name(&self) -> &str {
        &self.name
    }

    fn start(&self, context: &Context, _stream: usize) -> Result<ScalarKernel> {
        let mut function =
            Function { call: self.clone(), context: context.clone(), instance: None };
        Ok(Box::new(move |args, rows| {
            let function = &mut function;
            let mut instance = match function.instance.take() {
                Some(instance) => instance,
                None => function.call.open(&function.context, true)?,
            };
            let results = instance
                .results(instance.batch(EVALUATE, rows, |index| args[index].column(rows)), rows)?;
            function.instance = Some(instance);
            Ok(results)
        }))
    }
}
