//! From a type as it is written to the type of values.

use skep_base::Result;
use skep_hiveql::ast::DataType;
use skep_values::Type;

pub fn data_type(written: &DataType) -> Result<Type> {
    written.to_string().parse()
}
