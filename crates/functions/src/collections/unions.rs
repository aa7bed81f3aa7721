//! Making unions, and turning them into types that other functions accept.

use skep_base::{Error, Result};
use skep_values::{Field, Type, Value};

use crate::Call;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["create_union"],
        "create_union(tag, a, ...)",
        "A union of the types of the values, which holds the one that `tag` numbers from 0.",
        create,
    ),
    Function::scalar(
        &["extract_union"],
        "extract_union(a[, tag])",
        "The member with a constant tag, or `a` with each union made a struct of `tag_0`, `tag_1` and so on.",
        extract,
    ),
];

fn create(call: &Call) -> Result<Scalar> {
    call.arity(2..=128)?;
    call.expect_int(0)?;
    let mut types = call.types();
    types[0] = Type::Int;
    let returns = Type::Union(types[1..].into());
    let scalar = Scalar::by_value(types, returns, |mut args| {
        let members = args.len() as i64 - 1;
        match args[0].as_int().filter(|tag| (0..members).contains(tag)) {
            Some(tag) => Ok(Value::Union(tag as u8, args.swap_remove(tag as usize + 1).into())),
            None => Err(Error::execution(format!(
                "the tag of create_union must be from 0 to {}",
                members - 1
            ))),
        }
    });
    Ok(scalar.fallible())
}

fn extract(call: &Call) -> Result<Scalar> {
    call.arity(1..=2)?;
    let ty = call.ty(0).clone();
    if call.args.len() == 1 {
        let returns = opened_type(&ty);
        if returns == ty {
            return Err(call.wrong_type(0, "of a type that holds a union"));
        }
        return Ok(Scalar::by_value(call.types(), returns, move |mut args| {
            Ok(opened(args.remove(0), &ty))
        }));
    }
    let Type::Union(members) = ty else { return Err(call.wrong_type(0, "a union")) };
    let wanted = call.constant_int(1)?.and_then(|tag| u8::try_from(tag).ok());
    let Some(member) = wanted.and_then(|tag| members.get(usize::from(tag))) else {
        return Err(call.refusal(format!("needs a tag from 0 to {}", members.len() - 1)));
    };
    Ok(Scalar::by_value(call.types(), member.clone(), move |mut args| {
        Ok(match args.remove(0) {
            Value::Union(tag, value) if Some(tag) == wanted => *value,
            _ => Value::Null,
        })
    }))
}

fn opened_type(ty: &Type) -> Type {
    match ty {
        Type::Array(element) => Type::array(opened_type(element)),
        Type::Map(key, value) => Type::map(opened_type(key), opened_type(value)),
        Type::Struct(fields) => Type::Struct(
            fields.iter().map(|field| Field::new(&field.name, opened_type(&field.ty))).collect(),
        ),
        Type::Union(members) => {
            let fields = members.iter().enumerate();
            Type::Struct(
                fields.map(|(tag, ty)| Field::new(format!("tag_{tag}"), opened_type(ty))).collect(),
            )
        }
        primitive => primitive.clone(),
    }
}

fn opened(value: Value, ty: &Type) -> Value {
    match (value, ty) {
        (Value::Array(values), Type::Array(element)) => {
            Value::Array(values.into_iter().map(|value| opened(value, element)).collect())
        }
        (Value::Map(entries), Type::Map(_, ty)) => {
            Value::Map(entries.into_iter().map(|(key, value)| (key, opened(value, ty))).collect())
        }
        (Value::Struct(values), Type::Struct(fields)) => Value::Struct(
            values
                .into_iter()
                .zip(&**fields)
                .map(|(value, field)| opened(value, &field.ty))
                .collect(),
        ),
        (Value::Union(tag, value), Type::Union(members)) => {
            let mut fields = vec![Value::Null; members.len()];
            fields[usize::from(tag)] = opened(*value, &members[usize::from(tag)]);
            Value::Struct(fields)
        }
        (value, _) => value,
    }
}
