//! Piggybank's XPath functions.

use sxd_xpath::Value;

use super::state::{Outcome, Stop, failed};
use super::{Builtin, rows};
use crate::data::Datum;

pub static FUNCTIONS: &[Builtin] = &[
    rows(
        ".xml.XPath",
        "chararray, chararray -> chararray | chararray, chararray, boolean... -> chararray",
        |_, args| evaluate(args, |value| Ok(value.string().into())),
    ),
    rows(
        ".xml.XPathAll",
        "chararray, chararray -> () | chararray, chararray, boolean... -> ()",
        |_, args| {
            evaluate(args, |value| match value {
                Value::Nodeset(nodes) => Ok(Datum::Tuple(
                    nodes.document_order().iter().map(|node| node.string_value().into()).collect(),
                )),
                _ => Err(Stop::Null),
            })
        },
    ),
];

/// A document that does not parse gives null.
fn evaluate(args: &[Datum], result: fn(Value) -> Outcome<'static>) -> Outcome<'static> {
    let package = sxd_document::parser::parse(args[0].str()?).map_err(|_| Stop::Null)?;
    let path = args[1].str()?;
    let document = package.as_document();
    result(
        sxd_xpath::evaluate_xpath(&document, path)
            .map_err(|error| failed(format!("{path}: {error}")))?,
    )
}
