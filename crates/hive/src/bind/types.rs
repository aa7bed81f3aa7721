//! From a type as it is written to the type of values.

use skep_base::{Error, Result};
use skep_hiveql::ast::DataType;
use skep_values::Type;

pub fn data_type(written: &DataType) -> Result<Type> {
    let checked = written.text.parse().and_then(|ty| check(&ty).map(|()| ty));
    checked.map_err(|error| error.at(written.span))
}

/// A file's own schema may break these rules, but a script may not.
fn check(ty: &Type) -> Result<()> {
    match ty {
        Type::Array(element) => check(element),
        Type::Map(key, value) if key.is_primitive() => check(value),
        Type::Map(..) => Err(Error::semantic("the key of a MAP must have a primitive type")),
        Type::Union(members) => members.iter().try_for_each(check),
        Type::Struct(fields) => fields.iter().enumerate().try_for_each(|(place, field)| {
            if fields[..place].iter().any(|earlier| earlier.name == field.name) {
                return Err(Error::semantic(format!(
                    "a STRUCT has two fields named {}",
                    field.name
                )));
            }
            check(&field.ty)
        }),
        _ => Ok(()),
    }
}
