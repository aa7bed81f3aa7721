//! What the author of a function writes: a row for its family's table, and a function that binds a call.
//!
//! ```text
//! pub(crate) static FUNCTIONS: &[Function] =
//!     &[Function::scalar(&["sqrt"], "sqrt(x)", "The square root of `x`.", sqrt)];
//!
//! fn sqrt(call: &Call) -> Result<Scalar> {
//!     let args = call.implicit(&[Type::Double])?;
//!     Ok(Scalar::new(args, Type::Double, |args, rows| Ok(map::one(&args[0], rows, f64::sqrt))))
//! }
//! ```

use arrow::array::ArrayRef;
use skep_base::Result;
use skep_kernel::{
    Accumulator, Fold, Folded, Generated, GeneratorKernel, Indexer, Operand, Purity, ScalarKernel,
    map,
};
use skep_values::{Field, Type, Value};

use crate::{Call, Help};

pub(crate) struct Function {
    pub help: Help,
    pub bind: Bind,
}

#[derive(Clone, Copy)]
pub(crate) enum Bind {
    Scalar(fn(&Call) -> Result<Scalar>),
    Aggregate(fn(&Call) -> Result<Aggregate>),
    Generator(fn(&Call) -> Result<Generator>),
    Special,
}

type Names = &'static [&'static str];
type Text = &'static str;

impl Function {
    const fn new(names: Names, usage: Text, description: Text, bind: Bind) -> Self {
        Self { help: Help { names, usage, description }, bind }
    }

    pub const fn scalar(
        names: Names,
        usage: Text,
        description: Text,
        bind: fn(&Call) -> Result<Scalar>,
    ) -> Self {
        Self::new(names, usage, description, Bind::Scalar(bind))
    }

    pub const fn aggregate(
        names: Names,
        usage: Text,
        description: Text,
        bind: fn(&Call) -> Result<Aggregate>,
    ) -> Self {
        Self::new(names, usage, description, Bind::Aggregate(bind))
    }

    pub const fn generator(
        names: Names,
        usage: Text,
        description: Text,
        bind: fn(&Call) -> Result<Generator>,
    ) -> Self {
        Self::new(names, usage, description, Bind::Generator(bind))
    }

    pub const fn special(names: Names, usage: Text, description: Text) -> Self {
        Self::new(names, usage, description, Bind::Special)
    }

    /// For the binder's use: it has no help, and is in no list.
    pub const fn unlisted(names: Names, bind: Bind) -> Self {
        Self::new(names, "", "", bind)
    }

    pub fn is_listed(&self) -> bool {
        !self.help.usage.is_empty()
    }
}

pub(crate) struct Scalar {
    /// The types to which the arguments are cast before the kernel sees them.
    pub args: Vec<Type>,
    pub returns: Type,
    pub purity: Purity,
    /// May give plain `i32` or `i128` columns: they are relabelled as `returns`.
    pub kernel: ScalarKernel,
    pub indexer: Option<Indexer>,
}

impl Scalar {
    pub fn new(
        args: Vec<Type>,
        returns: Type,
        kernel: impl FnMut(&[Operand], usize) -> Result<ArrayRef> + Send + 'static,
    ) -> Self {
        Self { args, returns, purity: Purity::Pure, kernel: Box::new(kernel), indexer: None }
    }

    /// Row by row and slowly, for rare functions. `function` sees NULL arguments too.
    pub fn by_value(
        args: Vec<Type>,
        returns: Type,
        function: impl FnMut(Vec<Value>) -> Result<Value> + Send + 'static,
    ) -> Self {
        let kernel = map::values(args.clone(), returns.clone(), Box::new(function));
        Self { args, returns, purity: Purity::Pure, kernel, indexer: None }
    }

    /// The same value for every row, whatever the arguments are.
    pub fn constant(call: &Call, returns: Type, value: Value) -> Self {
        let value = skep_values::column::from_values(&returns, &[value]);
        Self::new(call.types(), returns, move |_, rows| {
            Ok(skep_values::column::repeat(&value, rows))
        })
    }

    /// Some arguments stop the statement.
    pub fn fallible(self) -> Self {
        Self { purity: Purity::Fallible, ..self }
    }

    /// The result does not depend on the arguments alone.
    pub fn stateful(self) -> Self {
        Self { purity: Purity::Stateful, ..self }
    }
}

pub(crate) struct Aggregate {
    pub args: Vec<Type>,
    pub returns: Type,
    pub states: Vec<Type>,
    pub shows_order: bool,
    pub accumulator: Box<dyn Accumulator>,
}

impl Aggregate {
    pub fn new(
        args: Vec<Type>,
        returns: Type,
        states: Vec<Type>,
        accumulator: Box<dyn Accumulator>,
    ) -> Self {
        Self { args, returns, states, shows_order: false, accumulator }
    }

    pub fn folded(args: Vec<Type>, returns: Type, fold: impl Fold) -> Self {
        let accumulator = Folded::boxed(fold, returns.clone());
        Self::new(args, returns, vec![Type::Binary], accumulator)
    }

    /// The result shows the order of the rows.
    pub fn ordered(self) -> Self {
        Self { shows_order: true, ..self }
    }
}

pub(crate) struct Generator {
    pub args: Vec<Type>,
    pub returns: Vec<Field>,
    pub kernel: Box<dyn GeneratorKernel>,
}

impl Generator {
    pub fn new(
        args: Vec<Type>,
        returns: Vec<Field>,
        kernel: impl FnMut(&[ArrayRef], usize) -> Result<Generated> + Send + 'static,
    ) -> Self {
        struct Kernel<F>(F);
        impl<F: FnMut(&[ArrayRef], usize) -> Result<Generated> + Send> GeneratorKernel for Kernel<F> {
            fn generate(&mut self, args: &[ArrayRef], rows: usize) -> Result<Generated> {
                (self.0)(args, rows)
            }
        }
        Self { args, returns, kernel: Box::new(Kernel(kernel)) }
    }
}
