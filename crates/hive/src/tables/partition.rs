//! The values of partition keys, as text in the catalog and as values in a query.

use skep_base::{Error, Result};
use skep_catalog::Column;

use skep_hiveql::ast;
use skep_values::{Type, Value, cast};

use crate::{Session, bind};

/// What stands for NULL and the empty string.
pub(crate) fn default_name(session: &Session) -> &str {
    session
        .settings
        .get("hive.exec.default.partition.name")
        .unwrap_or(skep_storage::partition::DEFAULT_NAME)
}

/// The text under which `PARTITION (key = value)` is stored: `'01'` for an INT key is `1`.
pub(crate) fn spec_text(session: &Session, key: &Column, value: &ast::Expr) -> Result<String> {
    if let Some(text) = value.constant_text()
        && (text == default_name(session) || !session.settings.flag("hive.typecheck.on.insert"))
    {
        return Ok(text);
    }
    let (constant, ty) = bind::constant(session, value)?;
    let converted = convert(session, constant, &ty, &key.ty)?;
    text_of(session, converted, &key.ty)?.ok_or_else(|| {
        let Column { name, ty: wanted, .. } = key;
        let message = format!("Cannot add partition column {name} of type {ty} as it cannot be converted to type {wanted}");
        Error::semantic(message).at(value.span)
    })
}

/// How a value is stored. `None` for NULL.
pub(crate) fn text_of(session: &Session, value: Value, ty: &Type) -> Result<Option<String>> {
    Ok(convert(session, value, ty, &Type::String)?.as_bytes().map(|bytes| canonical(bytes, ty)))
}

/// Hive names a partition after the Java object of its value, in which a CHAR is padded and a DECIMAL is not.
pub(crate) fn canonical(cast_to_string: &[u8], ty: &Type) -> String {
    let text = String::from_utf8_lossy(cast_to_string);
    match ty {
        Type::Char(length) => format!("{text:length$}", length = *length as usize),
        Type::Decimal(..) if text.contains('.') => {
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        Type::Boolean => text.to_lowercase(),
        _ => text.into_owned(),
    }
}

/// What a query sees of a stored value. As in Hive, a text key of the default partition is that partition's name.
pub(crate) fn stored_value(session: &Session, text: &str, ty: &Type) -> Result<Value> {
    convert(session, Value::text(text), &Type::String, ty)
}

fn convert(session: &Session, value: Value, from: &Type, to: &Type) -> Result<Value> {
    if from == to {
        return Ok(value);
    }
    cast::value(&value, from, to, &session.cast_options())
}

/// Refuses the values of a new partition that the metastore would refuse.
pub(crate) fn check_values(session: &Session, values: &[String]) -> Result<()> {
    let settings = [
        "metastore.partition.name.whitelist.pattern",
        "hive.metastore.partition.name.whitelist.pattern",
    ];
    let Some(pattern) = settings
        .iter()
        .filter_map(|name| session.settings.get(name))
        .find(|pattern| !pattern.is_empty())
    else {
        return Ok(());
    };
    let whole = skep_values::regex::JavaRegex::whole(pattern)?;
    for value in values {
        if !whole.is_match(value.as_bytes())? {
            return Err(Error::execution(format!(
                "Partition value '{value}' contains a character not matched by whitelist pattern '{pattern}'"
            )));
        }
    }
    Ok(())
}
