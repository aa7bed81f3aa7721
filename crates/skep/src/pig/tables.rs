//! Gives HCatLoader and HCatStorer the tables of `skep hive`.

use std::cell::LazyCell;
use std::sync::Arc;

use skep_base::{Error, Result};
use skep_engine::plan::{Column, Expr, Plan};
use skep_hive::Session;

use crate::terminal::Terminal;

/// Most scripts use no table, so Hive's settings are read on first use.
pub struct HiveTables(LazyCell<Result<Session>>);

impl HiveTables {
    pub fn new() -> Self {
        Self(LazyCell::new(|| {
            Session::new(crate::hive::site_settings()?, Arc::new(Terminal::default()))
        }))
    }

    fn session(&self) -> Result<&Session> {
        self.0.as_ref().map_err(Error::clone)
    }
}

impl skep_pig::Tables for HiveTables {
    fn read(&self, table: &str) -> Result<(Plan, Vec<(String, Column)>)> {
        self.session()?.read_table(table)
    }

    fn append(&self, table: &str, rows: Plan, values: Vec<Expr>) -> Result<()> {
        self.session()?.append_to_table(table, rows, values)
    }

    fn release(&self) {
        if let Some(Ok(session)) = LazyCell::get(&self.0) {
            session.release_tables();
        }
    }
}
