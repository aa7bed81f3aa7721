//! HiveQL text to a syntax tree, with source positions. Also what comes before parsing: cutting a script into
//! statements, and replacing variables.

pub mod ast;
mod escape;
mod lexer;
mod parser;
pub mod script;
pub mod variables;

use skep_base::Result;

use parser::Parser;
pub use parser::{MAX_CHAIN, MAX_NESTING};

/// One statement, without its semicolon.
pub fn parse_statement(text: &str) -> Result<ast::Statement> {
    Parser::whole(text, Parser::statement)
}

pub fn parse_query(text: &str) -> Result<ast::Query> {
    Parser::whole(text, Parser::query)
}

pub fn parse_expression(text: &str) -> Result<ast::Expr> {
    Parser::whole(text, Parser::expression)
}

/// The query of a `PREPARE`, with `values` in the places of its `?`.
pub fn parse_prepared(text: &str, values: &[ast::Expr]) -> Result<ast::Query> {
    Parser::whole(text, |parser| parser.query_with(values))
}

/// `name` in backticks, so that it reads back as that name whatever it holds.
pub fn quote_identifier(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}
