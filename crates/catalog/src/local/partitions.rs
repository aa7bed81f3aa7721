//! Partitions. Their columns and storage are stored once for all that share them. `id` is that of the table's row.

use std::collections::HashMap;
use std::sync::Arc;

use rusqlite::Row;
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

use super::sql::{Json, Sql};
use crate::{Column, Partition, Storage};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Layout {
    columns: Arc<[Column]>,
    storage: Arc<Storage>,
}

const SELECT: &str = "SELECT key_values, layout_id, location, created, properties FROM partitions WHERE table_id = ?";

pub fn all(sql: &Sql, id: i64) -> Result<Vec<Partition>> {
    let layouts = layouts(sql, id)?;
    sql.rows(SELECT, [id], |row| partition(row, &layouts))
}

pub fn find(sql: &Sql, id: i64, values: &[String]) -> Result<Option<Partition>> {
    let layouts = layouts(sql, id)?;
    let query = format!("{SELECT} AND key_values = ?");
    Ok(sql.rows(&query, (id, Json(values)), |row| partition(row, &layouts))?.pop())
}

pub fn put(sql: &Sql, id: i64, partitions: &[Partition]) -> Result<()> {
    let mut layouts = layouts(sql, id)?;
    for partition in partitions {
        let layout =
            Layout { columns: partition.columns.clone(), storage: partition.storage.clone() };
        let row = (
            id,
            Json(&partition.values),
            layout_id(sql, id, &mut layouts, layout)?,
            &partition.location,
            partition.created,
            Json(&partition.properties),
        );
        sql.execute("INSERT OR REPLACE INTO partitions VALUES (?, ?, ?, ?, ?, ?)", row)?;
    }
    if layouts.len() > 1 {
        let unused = "DELETE FROM layouts WHERE table_id = ?1
                              AND id NOT IN (SELECT layout_id FROM partitions WHERE table_id = ?1)";
        sql.execute(unused, [id])?;
    }
    Ok(())
}

pub fn remove(sql: &Sql, id: i64, partition: &Partition) -> Result<()> {
    let key = (id, &Json(&partition.values));
    sql.execute("DELETE FROM partitions WHERE table_id = ? AND key_values = ?", key)?;
    sql.execute("DELETE FROM column_statistics WHERE table_id = ? AND key_values = ?", key)
        .map(drop)
}

fn layouts(sql: &Sql, table_id: i64) -> Result<HashMap<i64, Layout>> {
    let query = "SELECT id, definition FROM layouts WHERE table_id = ?";
    let rows = sql.rows(query, [table_id], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))?;
    Ok(rows.into_iter().collect())
}

fn layout_id(
    sql: &Sql,
    table_id: i64,
    known: &mut HashMap<i64, Layout>,
    layout: Layout,
) -> Result<i64> {
    if let Some((id, _)) = known.iter().find(|(_, other)| **other == layout) {
        return Ok(*id);
    }
    let insert = "INSERT INTO layouts (table_id, definition) VALUES (?, ?) RETURNING id";
    let id = sql.value(insert, (table_id, Json(&layout)))?;
    let id = id.ok_or_else(|| Error::internal("a new layout has no id"))?;
    known.insert(id, layout);
    Ok(id)
}

fn partition(row: &Row, layouts: &HashMap<i64, Layout>) -> rusqlite::Result<Partition> {
    let layout = layouts.get(&row.get(1)?).ok_or(rusqlite::Error::QueryReturnedNoRows)?;
    Ok(Partition {
        values: row.get::<_, Json<_>>(0)?.0,
        location: row.get(2)?,
        columns: layout.columns.clone(),
        storage: layout.storage.clone(),
        created: row.get(3)?,
        properties: row.get::<_, Json<_>>(4)?.0,
    })
}
