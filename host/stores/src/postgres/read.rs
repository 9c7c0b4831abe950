//! Reading a table or a query with binary `COPY`, a table by ranges of its pages.

use std::pin::pin;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::TryStreamExt;
use graphhost_formats::{Heading, InputError, Row, Rows, TakeRow, number_or_text, recycled, shown};
use graphhost_graph::{Cell, ColumnKind};
use tokio_postgres::Column;
use tokio_postgres::types::{Kind, Type};

use super::snapshot::{query, rewritten, source};
use super::{Link, literal};
use crate::sql::{Link as _, Snapshot, quoted};
use crate::table::parallel_parts;
use crate::{Address, Error, Result, Value};

/// A smaller part takes less time than another connection.
const LEAST_PART_PAGES: i64 = 1024;
/// The first release that reads a range of pages without the others.
const TID_RANGE_VERSION: i64 = 140_000;
/// Rows are fetched until they have this much, and then handed on.
const CHUNK_BYTES: usize = 64 << 10;
/// The signature, the flags and the length of an extension that is always empty.
const HEADER_BYTES: usize = 19;

pub(crate) fn rows(snapshot: Arc<Snapshot<Link>>, address: &Address) -> Result<Box<dyn Rows>> {
    address.allow(if address.param("query").is_some() { &["query"] } else { &["table", "schema"] }, None)?;
    let (query, source) = (query(address), source(address)?);
    let (statement, pages) = snapshot.with_link(|link| {
        if let Some(exported) = &snapshot.pin
            && !link.hold(exported, address)?
        {
            return Err(rewritten());
        }
        let statement = link.runtime.block_on(link.client.prepare(query.unwrap_or(&format!("TABLE {source}"))))?;
        let pages = if query.is_none() && snapshot.pin.is_some() { pages(link, &source)? } else { 0 };
        Ok::<_, Error>((statement, pages))
    })?;
    let (headings, wires) = statement.columns().iter().map(column).unzip();
    let parts = (pages / LEAST_PART_PAGES).clamp(1, parallel_parts() as i64);
    Ok(Box::new(Table { snapshot, source, is_query: query.is_some(), headings, wires, pages, parts }))
}

/// The length of a table that can be read by ranges of pages. A partitioned table's is that of its longest part.
fn pages(link: &mut Link, table: &str) -> Result<i64> {
    if link.integer("SHOW server_version_num", &[])? < Some(TID_RANGE_VERSION) {
        return Ok(0);
    }
    let table = format!("{}::regclass", literal(table)?);
    let sql = format!(
        "SELECT max(pg_relation_size(oid)) / current_setting('block_size')::int FROM pg_class \
         WHERE oid = {table} OR oid IN (SELECT relid FROM pg_partition_tree({table})) \
         HAVING bool_and(relkind IN ('r', 'm', 'p'))"
    );
    Ok(link.integer(&sql, &[])?.unwrap_or(0))
}

/// How a column's values come.
#[derive(Clone, Copy, PartialEq)]
enum Wire {
    Integer,
    Float,
    Boolean,
    Text,
    /// A decimal number, as text.
    Numeric,
}

fn column(column: &Column) -> (Heading, Wire) {
    let (kind, wire) = match *column.type_() {
        Type::INT2 | Type::INT4 | Type::INT8 => (ColumnKind::Integer, Wire::Integer),
        Type::FLOAT4 | Type::FLOAT8 => (ColumnKind::Float, Wire::Float),
        Type::BOOL => (ColumnKind::Boolean, Wire::Boolean),
        Type::NUMERIC => return (Heading::loose(column.name(), true), Wire::Numeric),
        _ if matches!(column.type_().kind(), Kind::Array(_)) => return (Heading::nested(column.name()), Wire::Text),
        _ => (ColumnKind::Text, Wire::Text),
    };
    (Heading::typed(column.name(), kind), wire)
}

struct Table {
    snapshot: Arc<Snapshot<Link>>,
    /// As in SQL.
    source: String,
    is_query: bool,
    headings: Vec<Heading>,
    wires: Vec<Wire>,
    pages: i64,
    parts: i64,
}

impl Table {
    /// The first part and the last are open, so no row is missed whatever the table's length.
    fn condition(&self, part: usize) -> String {
        let start = |part: i64| format!("'({},0)'::tid", self.pages * part / self.parts);
        let part = part as i64;
        let from = (part > 0).then(|| format!(" AND ctid >= {}", start(part)));
        let to = (part + 1 < self.parts).then(|| format!(" AND ctid < {}", start(part + 1)));
        format!("WHERE true{}{}", from.unwrap_or_default(), to.unwrap_or_default())
    }

    /// A query may give two columns one name, so they are chosen by position.
    fn copy_statement(&self, part: usize, columns: &[usize]) -> String {
        let cast = |&at: &usize| {
            format!("c{at}{}", if matches!(self.wires[at], Wire::Text | Wire::Numeric) { "::text" } else { "" })
        };
        let chosen = Vec::from_iter(columns.iter().map(cast)).join(", ");
        let aliases = Vec::from_iter((0..self.wires.len()).map(|at| format!("c{at}"))).join(", ");
        format!(
            "COPY (SELECT {chosen} FROM {} AS t ({aliases}) {}) TO STDOUT (FORMAT binary)",
            self.source,
            self.condition(part)
        )
    }

    /// Keys are not fetched with the rows, so that of a bad one is looked up.
    fn key_of(&self, part: usize, row: u64) -> Option<String> {
        let mut link = (!self.is_query).then(|| self.snapshot.another())??;
        let sql = format!(
            "SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey) \
             WHERE indisprimary AND indrelid = {}::regclass ORDER BY attnum",
            literal(&self.source).ok()?
        );
        let key = Vec::from_iter(link.values(&sql, &[]).ok()?.iter().map(|name| quoted(&name.to_text())));
        let (word, key) = if key.is_empty() { ("ctid", "ctid".into()) } else { ("key", key.join(", ")) };
        let sql =
            format!("SELECT concat_ws(', ', {key}) FROM {} {} OFFSET {row} LIMIT 1", self.source, self.condition(part));
        link.run(IN_PAGE_ORDER).ok()?;
        Some(format!("{word} {}", shown(&link.values(&sql, &[]).ok()?.first().map(Value::to_text)?)))
    }

    fn copy(&self, link: &Link, part: usize, columns: &[usize], take: TakeRow) -> Result<()> {
        link.run(if self.is_query { AS_PLANNED } else { IN_PAGE_ORDER })?;
        let wires = Vec::from_iter(columns.iter().map(|&column| self.wires[column]));
        let mut messages = pin!(link.runtime.block_on(link.client.copy_out(&self.copy_statement(part, columns)))?);
        let (mut chunk, mut spare, mut row, mut skip) = (Vec::<Bytes>::new(), Vec::new(), 0, HEADER_BYTES);
        loop {
            chunk.clear();
            link.runtime.block_on(async {
                let mut bytes = 0;
                while bytes < CHUNK_BYTES
                    && let Some(message) = messages.try_next().await?
                {
                    bytes += message.len();
                    chunk.push(message);
                }
                Ok::<_, Error>(())
            })?;
            let mut cells = recycled(spare);
            // The server sends a message for each row, and the header with the first.
            for message in &chunk {
                let message = message.get(std::mem::take(&mut skip)..).ok_or_else(garbled)?;
                if message == [0xff, 0xff] {
                    // The server sends this only after the last row.
                    return Ok(());
                }
                decode(message, &wires, &mut cells).ok_or_else(garbled)?;
                let name = || self.key_of(part, row).unwrap_or_else(|| position(part, row));
                take(Row { cells: &cells, name: &name })?;
                row += 1;
            }
            if chunk.is_empty() {
                return Err(garbled());
            }
            spare = recycled(cells);
        }
    }
}

/// Neither an index nor workers may change the order, by which a row's key is found again.
const IN_PAGE_ORDER: &str = "SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL enable_indexonlyscan = off";
const AS_PLANNED: &str = "RESET max_parallel_workers_per_gather; RESET enable_indexonlyscan";

/// What a message calls a row whose key is not known.
fn position(part: usize, row: u64) -> String {
    if part == 0 { format!("row {}", row + 1) } else { format!("row {} of part {}", row + 1, part + 1) }
}

fn garbled() -> Error {
    Error::failed("the server's rows are cut short or not valid")
}

/// As an id, `2.0` is `2`.
fn without_zero_fraction(number: &str) -> &str {
    number
        .split_once('.')
        .filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'))
        .map_or(number, |(whole, _)| whole)
}

#[inline]
fn decode<'a>(message: &'a [u8], wires: &[Wire], cells: &mut Vec<Cell<'a>>) -> Option<()> {
    cells.clear();
    let mut rest = message.get(2..)?;
    for wire in wires {
        let (length, after) = rest.split_first_chunk()?;
        let length = i32::from_be_bytes(*length);
        let bytes;
        (bytes, rest) = after.split_at_checked(length.max(0) as usize)?;
        cells.push(match (wire, length) {
            (_, -1) => Cell::Empty,
            (Wire::Integer, 8) => Cell::Integer(i64::from_be_bytes(bytes.try_into().ok()?)),
            (Wire::Integer, 4) => Cell::Integer(i32::from_be_bytes(bytes.try_into().ok()?).into()),
            (Wire::Integer, _) => Cell::Integer(i16::from_be_bytes(bytes.try_into().ok()?).into()),
            (Wire::Float, 8) => Cell::Float(f64::from_be_bytes(bytes.try_into().ok()?)),
            (Wire::Float, _) => Cell::Float(f32::from_be_bytes(bytes.try_into().ok()?).into()),
            (Wire::Boolean, _) => Cell::Boolean(bytes == [1]),
            (Wire::Text, _) => Cell::Text(str::from_utf8(bytes).ok()?),
            (Wire::Numeric, _) => number_or_text(without_zero_fraction(str::from_utf8(bytes).ok()?)),
        });
    }
    rest.is_empty().then_some(())
}

impl Rows for Table {
    fn headings(&self) -> &[Heading] {
        &self.headings
    }

    fn parts(&self) -> usize {
        self.parts as usize
    }

    fn read(&self, part: usize, columns: &[usize], take: TakeRow) -> Result<(), InputError> {
        Ok(self.snapshot.with_link(|link| self.copy(link, part, columns, take))?)
    }
}
