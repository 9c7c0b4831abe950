//! Reading a query, or a table by ranges of its row ids.

use std::sync::Arc;

use graphhost_formats::{Heading, InputError, Row, Rows, TakeRow, recycled};
use graphhost_graph::Cell;
use rusqlite::types::ValueRef;

use super::{Link, cell, holds_text};
use crate::sql::{Link as _, Snapshot, quoted};
use crate::table::{SAMPLE_ROWS, parallel_parts};
use crate::{Address, Error, Result, Value};

const LEAST_PART_ROWS: i128 = 100_000;

pub(crate) fn rows(snapshot: Arc<Snapshot<Link>>, address: &Address) -> Result<Box<dyn Rows>> {
    address.allow(if address.param("query").is_some() { &["query"] } else { &["table"] }, Some(&[]))?;
    let table = address.param("query").is_none().then(|| address.table()).transpose()?;
    let name = table.map(|table| Link::table_name(address, table));
    let sql = address
        .param("query")
        .map_or_else(|| format!("SELECT * FROM {}", name.as_deref().unwrap_or_default()), Into::into);
    let (headings, row_ids) = snapshot.with_link(|link| {
        let headings = headings(link, &sql, table.is_some())?;
        // A view and a table WITHOUT ROWID have none, and a column may have taken the name.
        let has_own = headings.iter().any(|heading| heading.name.eq_ignore_ascii_case("_rowid_"));
        let mut end = |end| link.integer(&format!("SELECT {end}(_rowid_) FROM {}", name.as_ref()?), &[]).ok()?;
        Ok::<_, Error>((headings, end("min").zip(end("max")).filter(|_| !has_own)))
    })?;
    let span = row_ids.map_or(0, |(first, last)| i128::from(last) - i128::from(first) + 1);
    let parts = (span / LEAST_PART_ROWS).clamp(1, parallel_parts() as i128);
    let start = |part, first: i64| i128::from(first) + span * part / parts;
    let ranges =
        row_ids.map(|(first, _)| (0..parts).map(|part| [start(part, first), start(part + 1, first) - 1]).collect());
    Ok(Box::new(Table { snapshot, sql, headings, by_row_id: name.zip(ranges) }))
}

/// Any value may stand in any column, so a table's first rows tell which hold numbers. A query is not run twice.
fn headings(link: &Link, sql: &str, may_sample: bool) -> Result<Vec<Heading>> {
    let mut statement = link.0.prepare(sql)?;
    if !statement.readonly() || statement.column_count() == 0 {
        return Err(Error::usage("the query must give rows, and change nothing"));
    }
    let heading = |column: rusqlite::Column| Heading::loose(column.name(), !column.decl_type().is_some_and(holds_text));
    let mut headings = Vec::from_iter(statement.columns().map(heading));
    let (mut rows, mut left) = (statement.query([])?, if may_sample { SAMPLE_ROWS } else { 0 });
    while left > 0
        && let Some(row) = rows.next()?
    {
        for (at, heading) in headings.iter_mut().enumerate() {
            heading.is_numeric &= !matches!(row.get_ref(at)?, ValueRef::Text(_) | ValueRef::Blob(_));
        }
        left -= 1;
    }
    Ok(headings)
}

struct Table {
    snapshot: Arc<Snapshot<Link>>,
    /// What gives every row and column.
    sql: String,
    headings: Vec<Heading>,
    /// The table's name in SQL, and the first and last row id of each part.
    by_row_id: Option<(String, Vec<[i128; 2]>)>,
}

impl Table {
    fn scan(&self, link: &Link, part: usize, columns: &[usize], take: TakeRow) -> Result<()> {
        let (sql, positions) = match &self.by_row_id {
            Some((table, ranges)) => {
                let chosen = String::from_iter(columns.iter().map(|&at| quoted(&self.headings[at].name) + ", "));
                let [first, last] = ranges[part];
                (
                    format!("SELECT {chosen}_rowid_ FROM {table} WHERE _rowid_ BETWEEN {first} AND {last}"),
                    (0..columns.len()).collect(),
                )
            }
            None => (self.sql.clone(), columns.to_vec()),
        };
        let mut statement = link.0.prepare(&sql)?;
        let (mut rows, mut spare, mut number) = (statement.query([])?, Vec::new(), 0u64);
        while let Some(row) = rows.next()? {
            number += 1;
            let name = || match self.by_row_id.as_ref().and_then(|_| row.get::<_, i64>(columns.len()).ok()) {
                Some(row_id) => format!("rowid {row_id}"),
                None => format!("row {number}"),
            };
            let mut blobs = Vec::new();
            let mut cells = recycled(spare);
            for &at in &positions {
                let value = row.get_ref(at)?;
                cells.push(match (cell(value), value) {
                    (Some(cell), _) => cell,
                    (None, ValueRef::Blob(bytes)) => {
                        blobs.push((cells.len(), Value::Bytes(bytes.into()).to_text()));
                        Cell::Empty
                    }
                    (None, _) => return Err(Error::usage(format!("{}: its text is not UTF-8", name()))),
                });
            }
            blobs.iter().for_each(|(at, text)| cells[*at] = Cell::Text(text));
            take(Row { cells: &cells, name: &name })?;
            spare = recycled(cells);
        }
        Ok(())
    }
}

impl Rows for Table {
    fn headings(&self) -> &[Heading] {
        &self.headings
    }

    fn parts(&self) -> usize {
        self.by_row_id.as_ref().map_or(1, |(_, ranges)| ranges.len())
    }

    fn read(&self, part: usize, columns: &[usize], take: TakeRow) -> Result<(), InputError> {
        Ok(self.snapshot.with_link(|link| self.scan(link, part, columns, take))?)
    }
}
