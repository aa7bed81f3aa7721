//! `GenericUDTF`.

use arrow::array::{ArrayRef, AsArray};
use skep_base::{Context, Result};
use skep_kernel::{Generated, GeneratorKernel, GeneratorRecipe};

use super::{Instance, JavaCall};
use crate::jvm::Frame;

const PROCESS: u8 = 2;
const CLOSE: u8 = 3;

#[typetag::serde]
impl GeneratorRecipe for JavaCall {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_stateful(&self) -> bool {
        true
    }

    fn start(&self, context: &Context, _stream: usize) -> Result<Box<dyn GeneratorKernel>> {
        Ok(Box::new(self.open(context, true)?))
    }
}

impl Instance {
    fn generated(&mut self, request: Frame, inputs: usize) -> Result<Generated> {
        let mut reply = self.send(request)?;
        let mut parents = Vec::new();
        for parent in 0..inputs as u32 {
            parents.extend(std::iter::repeat_n(parent, reply.count()?));
        }
        let rows = self.wire.take_column(&self.returns, parents.len(), &mut reply)?;
        Ok(Generated { columns: rows.as_struct().columns().to_vec(), parents: parents.into() })
    }
}

impl GeneratorKernel for Instance {
    fn generate(&mut self, args: &[ArrayRef], rows: usize) -> Result<Generated> {
        self.generated(self.batch(PROCESS, rows, |index| args[index].clone()), rows)
    }

    fn finish(&mut self) -> Result<Option<Vec<ArrayRef>>> {
        let last = self.generated(Frame::new(CLOSE), 1)?;
        Ok((!last.parents.is_empty()).then_some(last.columns))
    }
}
