//! The statements that put a written table in place.

use graphhost_formats::{number_or_text, shown};
use graphhost_graph::{Cell, ColumnKind};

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
    /// For each column, a text of it that a column of numbers would alter or refuse.
    texts: Vec<Option<String>>,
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
        let mut texts = vec![None; headings.len()];
        if writing.sheet.columns().any(|(_, kind)| kind == ColumnKind::Text) {
            writing.each_row(|cells| {
                for (found, cell) in texts.iter_mut().zip(cells).filter(|(found, _)| found.is_none()) {
                    if let Cell::Text(text) = cell
                        && let Cell::Text(text) = number_or_text(text)
                    {
                        *found = Some(text.to_owned());
                    }
                }
                Ok(())
            })?;
        }
        Ok(Self {
            table: L::table_name(address, address.table()?),
            headings,
            definition,
            texts,
            mode: writing.output.mode,
        })
    }

    /// Within a transaction, leaves an empty table and gives `true`, or else finds one that rows can be upserted in.
    /// A table that is replaced keeps its grants, indexes and views if its columns suit the new rows.
    pub fn make_room<L: Link>(&self, link: &mut L, empty: &str) -> Result<bool> {
        let Self { table, headings, definition, texts, mode } = self;
        let columns = link.columns(table)?;
        mode.allows(!columns.is_empty())?;
        let misfit = |(heading, text): (&String, &Option<String>)| {
            let is_it = |name: &str| name == heading || (L::FOLDS_CASE && name.eq_ignore_ascii_case(heading));
            let name = shown(heading);
            match (columns.iter().find(|column| is_it(&column.name)), text) {
                (None, _) if *heading == headings[0] => {
                    Some(format!("has no column {name}; name that of the ids with &key=COLUMN"))
                }
                (None, _) => Some(format!("has no column {name}; add it")),
                (Some(column), Some(text)) if column.is_numeric => {
                    Some(format!("has numbers in column {name}, and cannot hold {}", shown(text)))
                }
                _ => None,
            }
        };
        let statements = match (mode, headings.iter().zip(texts).find_map(misfit)) {
            _ if columns.is_empty() => vec![format!("CREATE TABLE {table} ({definition})")],
            (WriteMode::Upsert, None) => return Ok(false),
            (WriteMode::Upsert, Some(fault)) => return Err(Error::usage(format!("the table {fault}"))),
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
