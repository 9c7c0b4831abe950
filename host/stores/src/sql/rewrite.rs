//! The statements that put a written table in place.

use graphhost_formats::shown;
use graphhost_graph::ColumnKind;

use super::{Link, listed, quoted};
use crate::table::Writing;
use crate::{Error, Result, Type, WriteMode};

/// A table that is about to be written.
pub(crate) struct Rewrite {
    /// As in SQL.
    pub table: String,
    pub headings: Vec<String>,
    /// Each column's name and type, in SQL.
    pub definition: String,
    mode: WriteMode,
}

impl Rewrite {
    pub fn of<L: Link>(writing: Writing) -> Result<Self> {
        let address = &writing.output.address;
        let headings = Vec::from_iter(writing.headings().into_iter().map(String::from));
        let column = |(name, (_, kind)): (&String, _)| {
            let kind = match kind {
                ColumnKind::Text => Type::Text,
                ColumnKind::Integer => Type::Long,
                ColumnKind::Float => Type::Double,
                ColumnKind::Boolean => Type::Boolean,
            };
            format!("{} {}", quoted(name), L::column_type(&kind))
        };
        let definition = Vec::from_iter(headings.iter().zip(writing.sheet.columns()).map(column)).join(", ");
        Ok(Self { table: L::table_name(address, address.table()?), headings, definition, mode: writing.output.mode })
    }

    /// Within a transaction, leaves an empty table and gives `true`, or else finds one that rows can be upserted in.
    /// A table that is replaced keeps its grants, indexes and views if its columns stay the same.
    pub fn make_room(&self, link: &mut impl Link, empty: &str) -> Result<bool> {
        let Self { table, headings, definition, mode } = self;
        let columns = link.columns(table)?;
        mode.allows(!columns.is_empty())?;
        let statements = match (mode, headings.iter().find(|heading| !columns.contains(heading))) {
            _ if columns.is_empty() => vec![format!("CREATE TABLE {table} ({definition})")],
            (WriteMode::Upsert, None) => return Ok(false),
            (WriteMode::Upsert, Some(missing)) => {
                let fix = if *missing == headings[0] { "name that of the ids with &key=COLUMN" } else { "add it" };
                return Err(Error::usage(format!("the table has no column {}; {fix}", shown(missing))));
            }
            (_, None) if columns.len() == headings.len() => vec![format!("{empty} {table}")],
            _ => vec![format!("DROP TABLE {table}"), format!("CREATE TABLE {table} ({definition})")],
        };
        statements.iter().try_for_each(|sql| link.execute(sql, &[]).map(drop))?;
        Ok(true)
    }
}

/// Brings the rows of `staged` into the table by their first column, which need not be its primary key.
pub(crate) fn upsert(link: &mut impl Link, Rewrite { table, headings, .. }: &Rewrite, staged: &str) -> Result<()> {
    let (key, all) = (quoted(&headings[0]), listed(headings));
    let set = Vec::from_iter(headings[1..].iter().map(|name| format!("{0} = new.{0}", quoted(name)))).join(", ");
    if !set.is_empty() {
        link.execute(
            &format!("UPDATE {table} AS old SET {set} FROM {staged} AS new WHERE old.{key} = new.{key}"),
            &[],
        )?;
    }
    let rows = Vec::from_iter(headings.iter().map(|name| format!("new.{}", quoted(name)))).join(", ");
    let absent = format!("LEFT JOIN {table} AS old ON old.{key} = new.{key} WHERE old.{key} IS NULL");
    link.execute(&format!("INSERT INTO {table} ({all}) SELECT {rows} FROM {staged} AS new {absent}"), &[]).map(drop)
}
