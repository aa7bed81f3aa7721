//! The clauses that say how rows are stored.

use skep_base::{Error, Result};

use super::Parser;
use crate::ast::{Buckets, Constraint, Delimited, Layout, RowFormat, Skew, StoredAs, StoredBy};
use crate::lexer::Kind;

impl Parser<'_> {
    /// Reads one clause into `layout`, if one comes next. Constraints on partition columns go to `constraints`.
    pub(super) fn layout_clause(
        &mut self,
        layout: &mut Layout,
        constraints: &mut Vec<Constraint>,
    ) -> Result<bool> {
        if self.at("partitioned by spec") {
            return Err(Error::unsupported("PARTITIONED BY SPEC").at(self.peek().span));
        }
        if self.eat_any(&["partitioned by", "partitioned on"]).is_some() {
            if self.ahead(2).is_any(&[",", ")"]) {
                layout.partition_names = self.identifiers()?;
            } else {
                layout.partition_columns =
                    self.parenthesized_list(|parser| parser.constrained_column(constraints))?;
            }
        } else if self.eat("clustered by") {
            layout.buckets = Some(self.buckets()?);
        } else if let Some(row_format) = self.row_format()? {
            layout.row_format = Some(row_format);
        } else if self.eat("stored as") {
            layout.stored_as = Some(self.file_format()?);
        } else if self.eat("stored by") {
            let handler = if self.peek().kind == Kind::String {
                self.string()?
            } else {
                self.identifier()?.name
            };
            layout.stored_by = Some(StoredBy {
                handler,
                properties: self.properties_after("with serdeproperties")?,
            });
        } else if self.eat("location") {
            layout.location = Some(self.string()?);
        } else if self.eat("tblproperties") {
            layout.properties.extend(self.properties()?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// What follows `CLUSTERED BY`.
    pub(super) fn buckets(&mut self) -> Result<Buckets> {
        let columns = self.identifiers()?;
        let key = |parser: &mut Self| Ok((parser.identifier()?, parser.sort_direction().0));
        let sorted_by =
            self.after("sorted by", |parser| parser.parenthesized_list(key))?.unwrap_or_default();
        Ok(Buckets { columns, sorted_by, count: self.behind("into", Self::bucket_count)? })
    }

    pub(super) fn bucket_count(&mut self) -> Result<u32> {
        let count = self.unsigned()?;
        self.expect("buckets")?;
        Ok(count)
    }

    /// What follows `SKEWED BY`.
    pub(super) fn skew(&mut self) -> Result<Skew> {
        let columns = self.identifiers()?;
        self.expect("on")?;
        let values = self.parenthesized_list(Self::skewed_value)?;
        Ok(Skew { columns, values, as_directories: self.eat("stored as directories") })
    }

    pub(super) fn skewed_value(&mut self) -> Result<Vec<String>> {
        if self.at("(") {
            self.parenthesized_list(Self::constant_text)
        } else {
            Ok(vec![self.constant_text()?])
        }
    }

    pub(super) fn row_format(&mut self) -> Result<Option<RowFormat>> {
        if let Some(class) = self.after("row format serde", Self::string)? {
            return Ok(Some(RowFormat::Serde {
                class,
                properties: self.properties_after("with serdeproperties")?,
            }));
        }
        self.after("row format delimited", Self::delimited)
    }

    /// Hive wants the clauses in one order; any order has the same meaning.
    fn delimited(&mut self) -> Result<RowFormat> {
        let mut format = Delimited::default();
        let mut unread = vec![
            ("fields terminated by", &mut format.fields),
            ("escaped by", &mut format.escape),
            ("collection items terminated by", &mut format.collection_items),
            ("map keys terminated by", &mut format.map_keys),
            ("lines terminated by", &mut format.lines),
            ("null defined as", &mut format.null),
        ];
        while let Some(clause) = unread.iter().position(|(phrase, _)| self.eat(phrase)) {
            *unread.remove(clause).1 = Some(self.string()?);
        }
        Ok(RowFormat::Delimited(format))
    }

    /// What follows `STORED AS` or `SET FILEFORMAT`.
    pub(super) fn file_format(&mut self) -> Result<StoredAs> {
        let Some(input) = self.after("inputformat", Self::string)? else {
            return self.identifier().map(StoredAs::Named);
        };
        let output = self.behind("outputformat", Self::string)?;
        let serde = self.after("serde", Self::string)?;
        // HCatalog's drivers, which Hive reads and never uses.
        self.after("inputdriver", Self::string)?;
        self.after("outputdriver", Self::string)?;
        Ok(StoredAs::Classes { input, output, serde })
    }
}
