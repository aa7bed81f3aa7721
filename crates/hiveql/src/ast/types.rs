//! Data types as a script spells them.

use skep_base::Span;

/// The parser knows only the shape of a type. Which names and sizes exist is for `skep_values::Type` to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataType {
    /// Without comments, backticks and needless spaces, as in `map<string,decimal(10,2)>`.
    pub text: String,
    pub span: Span,
}
