//! The answers to a table browser's calls, with the columns that JDBC's `DatabaseMetaData` gives them.

use regex::Regex;
use skep_base::{Error, Result, mask_text};
use skep_catalog::{Constraint, ConstraintKind, Table, TableKind, property};
use skep_hive::Session;
use skep_values::{Field, Type, Value};

use crate::messages::{GetColumns, GetCrossReference, Search};
use crate::types::{self, traits_of};

pub struct Listing {
    pub fields: Vec<Field>,
    /// A row lacks its last cells where they are NULL.
    pub rows: Vec<Vec<Value>>,
}

/// `columns` are names with spaces between them, each with `:type` unless it is a string.
fn listing(columns: &str, rows: Vec<Vec<Value>>) -> Result<Listing> {
    let field = |column: &str| {
        let (name, ty) = column.split_once(':').unwrap_or((column, "string"));
        Ok(Field::new(name, ty.parse().map_err(Error::internal)?))
    };
    Ok(Listing { fields: columns.split_whitespace().map(field).collect::<Result<_>>()?, rows })
}

const NULL: Value = Value::Null;

fn text(text: impl AsRef<str>) -> Value {
    Value::text(text.as_ref())
}

fn optional_text(text: Option<&str>) -> Value {
    text.map_or(NULL, |text| Value::text(mask_text(text)))
}

fn number(number: impl Into<Option<i32>>) -> Value {
    number.into().map_or(NULL, |number| Value::Int(number.into()))
}

/// JDBC's wildcards `%` and `_`, and those that Hive lets through: `*`, `.` and `|`.
fn matcher(pattern: &Option<String>) -> Result<Regex> {
    let (mut expression, mut characters) =
        (String::new(), pattern.as_deref().unwrap_or("%").chars().peekable());
    while let Some(character) = characters.next() {
        expression += &match character {
            '%' | '*' => ".*".to_owned(),
            '.' if characters.next_if_eq(&'*').is_some() => ".*".to_owned(),
            '_' | '.' => ".".to_owned(),
            '|' => "|".to_owned(),
            '\\' => regex::escape(&characters.next().unwrap_or('\\').to_string()),
            _ => regex::escape(&character.to_string()),
        };
    }
    Regex::new(&format!("(?is)^(?:{expression})$"))
        .map_err(|error| Error::semantic(format!("Invalid pattern: {error}")))
}

fn databases(session: &Session, pattern: &Option<String>) -> Result<Vec<String>> {
    let wanted = matcher(&pattern.clone().filter(|pattern| !pattern.is_empty()))?;
    Ok(session
        .catalog()
        .database_names()?
        .into_iter()
        .filter(|name| wanted.is_match(name))
        .collect())
}

fn matching_tables(
    session: &Session,
    schema: &Option<String>,
    name: &Option<String>,
) -> Result<Vec<Table>> {
    let (catalog, wanted, mut tables) = (session.catalog(), matcher(name)?, Vec::new());
    for database in databases(session, schema)? {
        let mut names = catalog.table_names(&database)?;
        names.retain(|name| wanted.is_match(name));
        tables.extend(catalog.tables_named(&database, &names)?);
    }
    Ok(tables)
}

pub fn catalogs(_: &Session) -> Result<Listing> {
    listing("TABLE_CAT", Vec::new())
}

pub fn schemas(session: &Session, search: &Search) -> Result<Listing> {
    let rows =
        databases(session, &search.schema)?.into_iter().map(|name| vec![text(name), text("")]);
    listing("TABLE_SCHEM TABLE_CATALOG", rows.collect())
}

fn table_type(kind: TableKind) -> &'static str {
    match kind {
        TableKind::Managed | TableKind::External => "TABLE",
        TableKind::View => "VIEW",
        TableKind::MaterializedView => "MATERIALIZED_VIEW",
    }
}

pub fn table_types(_: &Session) -> Result<Listing> {
    let kinds = [TableKind::Managed, TableKind::View, TableKind::MaterializedView];
    listing("TABLE_TYPE", kinds.map(|kind| vec![text(table_type(kind))]).into())
}

pub fn tables(session: &Session, search: &Search) -> Result<Listing> {
    let is_wanted = |table: &Table| {
        let names = [table_type(table.kind), table.kind.name()];
        let is_named = |wanted: &String| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
        search.table_types.is_empty() || search.table_types.iter().any(is_named)
    };
    let row = |table: Table| {
        let comment = optional_text(table.property(property::COMMENT));
        vec![
            text(""),
            text(&table.database),
            text(&table.name),
            text(table_type(table.kind)),
            comment,
        ]
    };
    listing(
        "TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME \
         SELF_REFERENCING_COL_NAME REF_GENERATION",
        matching_tables(session, &search.schema, &search.name)?
            .into_iter()
            .filter(is_wanted)
            .map(row)
            .collect(),
    )
}

pub fn columns(session: &Session, search: &GetColumns) -> Result<Listing> {
    let (wanted, mut rows) = (matcher(&search.column)?, Vec::new());
    for table in matching_tables(session, &search.schema, &search.table)? {
        let table = session.with_current_columns(table);
        for (position, column) in
            (1..).zip(table.all_columns()).filter(|(_, column)| wanted.is_match(&column.name))
        {
            let (ty, traits) = (&column.ty, traits_of(&column.ty));
            let is_nullable =
                !primary_key(&table).is_some_and(|key| key.columns.contains(&column.name));
            let type_name = if ty.is_primitive() { traits.name.to_owned() } else { ty.to_string() };
            rows.push(vec![
                NULL,
                text(&table.database),
                text(&table.name),
                text(&column.name),
                number(traits.jdbc),
                text(type_name),
                number(column_size(ty)),
                NULL,
                number(decimal_digits(ty)),
                number(traits.digits.and(Some(10))),
                number(i32::from(is_nullable)),
                optional_text(column.comment.as_deref()),
                NULL,
                NULL,
                NULL,
                NULL,
                number(position),
                text(if is_nullable { "YES" } else { "NO" }),
                NULL,
                NULL,
                NULL,
                NULL,
                text("NO"),
            ]);
        }
    }
    listing(
        "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:int TYPE_NAME COLUMN_SIZE:int BUFFER_LENGTH:tinyint \
         DECIMAL_DIGITS:int NUM_PREC_RADIX:int NULLABLE:int REMARKS COLUMN_DEF SQL_DATA_TYPE:int \
         SQL_DATETIME_SUB:int CHAR_OCTET_LENGTH:int ORDINAL_POSITION:int IS_NULLABLE SCOPE_CATALOG SCOPE_SCHEMA \
         SCOPE_TABLE SOURCE_DATA_TYPE:smallint IS_AUTO_INCREMENT",
        rows,
    )
}

fn column_size(ty: &Type) -> Option<i32> {
    match *ty {
        Type::Decimal(precision, _) => Some(precision.into()),
        Type::String | Type::Binary => Some(i32::MAX),
        Type::Char(length) | Type::Varchar(length) => length.try_into().ok(),
        Type::Date => Some(10),
        Type::Timestamp => Some(29),
        Type::TimestampLocalTz => Some(31),
        _ => traits_of(ty).digits,
    }
}

fn decimal_digits(ty: &Type) -> Option<i32> {
    match *ty {
        Type::Decimal(_, scale) => Some(scale.into()),
        Type::Float | Type::Double => traits_of(ty).digits,
        Type::Timestamp => Some(9),
        _ => (ty.is_integer() || *ty == Type::Boolean).then_some(0),
    }
}

pub fn functions(session: &Session, search: &Search) -> Result<Listing> {
    const GIVES_A_VALUE: i32 = 1;
    const GIVES_ROWS: i32 = 2;
    let wanted = matcher(&search.name)?;
    let row = |(name, gives_rows): (String, bool)| {
        let kind = number(if gives_rows { GIVES_ROWS } else { GIVES_A_VALUE });
        vec![NULL, NULL, text(&name), text(""), kind, text(&name)]
    };
    listing(
        "FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:int SPECIFIC_NAME",
        session
            .functions()?
            .into_iter()
            .filter(|(name, _)| wanted.is_match(name))
            .map(row)
            .collect(),
    )
}

pub fn type_info(_: &Session) -> Result<Listing> {
    const SEARCHABLE: i32 = 3;
    let row = |(index, traits): (usize, &types::Traits)| {
        let no = Value::Boolean(false);
        vec![
            text(traits.name),
            number(traits.jdbc),
            number(traits.digits),
            NULL,
            NULL,
            NULL,
            number(1),
            Value::Boolean(traits.name == "STRING"),
            number(if index < types::PRIMITIVES { SEARCHABLE } else { 0 }),
            Value::Boolean(traits.digits.is_none()),
            no.clone(),
            no,
            NULL,
            number(0),
            number(0),
            NULL,
            NULL,
            number(traits.digits.and(Some(10))),
        ]
    };
    listing(
        "TYPE_NAME DATA_TYPE:int PRECISION:int LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS NULLABLE:smallint \
         CASE_SENSITIVE:boolean SEARCHABLE:smallint UNSIGNED_ATTRIBUTE:boolean FIXED_PREC_SCALE:boolean \
         AUTO_INCREMENT:boolean LOCAL_TYPE_NAME MINIMUM_SCALE:smallint MAXIMUM_SCALE:smallint SQL_DATA_TYPE:int \
         SQL_DATETIME_SUB:int NUM_PREC_RADIX:int",
        types::ALL.iter().enumerate().map(row).collect(),
    )
}

fn primary_key(table: &Table) -> Option<&Constraint> {
    table.constraints.iter().find(|constraint| constraint.kind == ConstraintKind::PrimaryKey)
}

/// In any database, where none is given.
fn tables_called(
    session: &Session,
    schema: &Option<String>,
    name: &Option<String>,
) -> Result<Vec<Table>> {
    let (catalog, Some(name)) = (session.catalog(), name) else { return Ok(Vec::new()) };
    let databases = match schema {
        Some(schema) => vec![schema.to_lowercase()],
        None => catalog.database_names()?,
    };
    databases
        .iter()
        .filter_map(|database| catalog.find_table(database, &name.to_lowercase()).transpose())
        .collect()
}

pub fn primary_keys(session: &Session, search: &Search) -> Result<Listing> {
    let mut rows = Vec::new();
    for table in tables_called(session, &search.schema, &search.name)? {
        let Some(key) = primary_key(&table) else { continue };
        for (position, column) in (1..).zip(&key.columns) {
            let catalog = optional_text(search.catalog.as_deref());
            rows.push(vec![
                catalog,
                text(&table.database),
                text(&table.name),
                text(column),
                number(position),
                text(&key.name),
            ]);
        }
    }
    listing("TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:int PK_NAME", rows)
}

pub fn cross_reference(session: &Session, search: &GetCrossReference) -> Result<Listing> {
    let fits = |wanted: &Option<String>, name: &str| {
        wanted.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(name))
    };
    let mut children = tables_called(session, &search.foreign_schema, &search.foreign_table)?;
    if search.foreign_table.is_none() {
        for parent in tables_called(session, &search.parent_schema, &search.parent_table)? {
            children.extend(session.catalog().tables_that_refer_to(&parent)?);
        }
    }
    let mut rows = Vec::new();
    for (child, key) in
        children.iter().flat_map(|child| child.constraints.iter().map(move |key| (child, key)))
    {
        let ConstraintKind::ForeignKey { parent_database, parent_table, parent_columns } =
            &key.kind
        else {
            continue;
        };
        if !fits(&search.parent_schema, parent_database)
            || !fits(&search.parent_table, parent_table)
        {
            continue;
        }
        let parent = session.catalog().find_table(parent_database, parent_table)?;
        let mut parent_keys = parent.iter().flat_map(|parent| &parent.constraints);
        let parent_key = parent_keys.find(|other| {
            matches!(other.kind, ConstraintKind::PrimaryKey | ConstraintKind::Unique)
                && other.columns == *parent_columns
        });
        for (position, (theirs, ours)) in (1..).zip(parent_columns.iter().zip(&key.columns)) {
            rows.push(vec![
                optional_text(search.parent_catalog.as_deref()),
                text(parent_database),
                text(parent_table),
                text(theirs),
                optional_text(search.foreign_catalog.as_deref()),
                text(&child.database),
                text(&child.name),
                text(ours),
                number(position),
                number(0),
                number(0),
                text(&key.name),
                optional_text(parent_key.map(|key| key.name.as_str())),
                number(0),
            ]);
        }
    }
    // `KEQ_SEQ` is Hive's spelling.
    listing(
        "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME FKCOLUMN_NAME \
         KEQ_SEQ:int UPDATE_RULE:int DELETE_RULE:int FK_NAME PK_NAME DEFERRABILITY:int",
        rows,
    )
}
