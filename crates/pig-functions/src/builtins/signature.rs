//! Chooses among a function's signatures as Pig's type checker does.
//!
//! Signatures are written `int, chararray -> long | double -> double`. `tuple`, `bag` and `map` stand for any of their
//! kind, `any` takes every value as it is, and `...` repeats the parameter before it. A result is a field of a schema.

use skep_base::{ErrorKind, Result};
use skep_piglatin::{Field, Type, numbered, parse_schema};

use super::Call;

/// How well an argument fits; less is better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    widening: usize,
    from_bytes: usize,
}

fn parameter_type(keyword: &str) -> Type {
    Type::simple(keyword).unwrap_or_else(|| match keyword {
        "tuple" => Type::ANY_TUPLE,
        "bag" => Type::ANY_BAG,
        _ => Type::map(Type::Bytearray),
    })
}

/// The types that the arguments take under one signature, and the cost of getting there.
fn fit(parameters: &str, args: &[Field]) -> Option<(Cost, Vec<Type>)> {
    let repeats = parameters.ends_with("...");
    let parameters: Vec<&str> =
        parameters.trim_end_matches('.').split(", ").filter(|word| !word.is_empty()).collect();
    if args.len() < parameters.len() || (args.len() > parameters.len() && !repeats) {
        return None;
    }
    let mut cost = Cost::default();
    let fitted = args.iter().enumerate().map(|(index, arg)| {
        let parameter = parameters[index.min(parameters.len() - 1)];
        if parameter == "any" || parameter == arg.ty.keyword() {
            return Some(arg.ty.clone());
        }
        let wanted = parameter_type(parameter);
        match arg.ty {
            Type::Bytearray => cost.from_bytes += 1,
            Type::Boolean => cost.widening += wanted.number_rank()? + 1,
            _ => cost.widening += wanted.number_rank()?.checked_sub(arg.ty.number_rank()?)?,
        }
        Some(wanted)
    });
    let types = fitted.collect::<Option<_>>()?;
    Some((cost, types))
}

/// Sets the types of the call's arguments to those of the best signature, and gives its result.
pub fn choose(signatures: &str, call: &mut Call) -> Result<Field> {
    let all = || signatures.split('|').filter_map(|signature| signature.split_once("->"));
    let result = |text: &str| parse_schema(text).map(|mut fields| fields.remove(0));
    if let Some((_, returns)) =
        all().find(|(parameters, _)| call.spread && parameters.contains("any..."))
    {
        return result(returns);
    }
    let mut fits: Vec<_> = all()
        .filter_map(|(parameters, returns)| Some((fit(parameters.trim(), &call.args)?, returns)))
        .collect();
    fits.sort_by_key(|((cost, _), _)| *cost);
    let is_tied = matches!(&fits[..], [((first, _), _), ((second, _), _), ..] if first == second);
    let Some(((_, types), returns)) = fits.into_iter().next().filter(|_| !is_tied && !call.spread)
    else {
        let given: Vec<_> = call.args.iter().map(|arg| arg.ty.keyword()).collect();
        let known: Vec<_> =
            all().map(|(parameters, _)| format!("({})", parameters.trim())).collect();
        let (name, given, known) = (call.name(), given.join(", "), known.join(" or "));
        let message = format!(
            "Could not infer the matching function for {name}({given}); it takes {known}. Use a cast"
        );
        return Err(numbered(ErrorKind::Semantic, if is_tied { 1046 } else { 1045 }, message));
    };
    call.args.iter_mut().zip(types).for_each(|(arg, ty)| arg.ty = ty);
    result(returns)
}
