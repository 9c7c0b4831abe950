//! Reading hashes as rows: those of a table's index, or those whose keys match a pattern.

use std::collections::HashSet;

use graphhost_formats::{Heading, InputError, Row, Rows, TakeRow, number_or_text, shown};
use graphhost_graph::{Budget, Cell, Reservation};
use redis::{Cmd, Connection, Value as Reply, cmd, pipe};

use super::index::{Index, Member, Span};
use super::{BATCH_ROWS, TLS_FILES, connect};
use crate::table::{Fields, SAMPLE_ROWS, parallel_parts};
use crate::{Address, Error, Holds, Result};

pub(crate) fn rows(address: &Address, holds: Holds, budget: &Budget) -> Result<Box<dyn Rows>> {
    let pattern = address.param("match");
    address.allow(&[if pattern.is_some() { "match" } else { "table" }, "fields"], Some(&TLS_FILES))?;
    let connection = &mut connect(address)?;
    let keys = match pattern {
        Some(pattern) => Keys::Matching(pattern.into()),
        None => {
            let index = Index::new(
                address.table().map_err(|_| Error::usage("end the URL with ?table=NAME or ?match=PATTERN"))?,
            );
            Keys::Listed(index.spans(connection, parallel_parts())?, index)
        }
    };
    let mut table =
        Table { address: address.clone(), keys, fields: Fields::default(), key_column: None, budget: budget.clone() };
    let Some(fields) = table.sample(connection, holds == Holds::Vertices)? else {
        return Err(Error::usage(match &table.keys {
            Keys::Matching(_) => "no hash has such a key".into(),
            Keys::Listed(_, index) => {
                format!("there is no index {}; for hashes without one, use ?match=PATTERN", shown(&index.name))
            }
        }));
    };
    table.fields = fields;
    table.fields.settle(address, holds);
    if holds == Holds::Vertices && pattern.is_none() && table.fields.headings.iter().all(|heading| heading.name != "id")
    {
        table.key_column = Some(table.fields.headings.len());
        table.fields.headings.push(Heading::loose("id", false));
    }
    Ok(Box::new(table))
}

enum Keys {
    Listed(Vec<Span>, Index),
    Matching(String),
}

struct Table {
    address: Address,
    keys: Keys,
    fields: Fields,
    /// The column that is the row's key, and no field.
    key_column: Option<usize>,
    budget: Budget,
}

/// The keys of one part.
enum Pages<'a> {
    Listed(&'a Index, Span),
    /// `SCAN` may give a key twice, so a hash of each is kept.
    Matching {
        pattern: &'a str,
        cursor: Option<u64>,
        seen: HashSet<u128>,
        charge: Reservation,
    },
}

impl Pages<'_> {
    fn next(&mut self, connection: &mut Connection) -> Result<Option<Vec<Member>>> {
        match self {
            Self::Listed(index, span) => Ok(Some(index.page(connection, span)?).filter(|page| !page.is_empty())),
            Self::Matching { pattern, cursor, seen, charge } => {
                let mut page = Vec::new();
                while let Some(at) = cursor.filter(|_| page.len() < SAMPLE_ROWS) {
                    let options = ("MATCH", *pattern, "COUNT", BATCH_ROWS, "TYPE", "hash");
                    let (next, keys): (u64, Vec<Member>) = cmd("SCAN").arg(at).arg(options).query(connection)?;
                    page.extend(keys.into_iter().filter(|key| seen.insert(xxhash_rust::xxh3::xxh3_128(key))));
                    charge.resize(seen.capacity() * (size_of::<u128>() + 4))?;
                    charge.budget().check()?;
                    *cursor = Some(next).filter(|&next| next != 0);
                }
                Ok(Some(page).filter(|page| !page.is_empty()))
            }
        }
    }
}

impl Table {
    fn pages(&self, part: usize) -> Pages<'_> {
        match &self.keys {
            Keys::Listed(spans, index) => Pages::Listed(index, spans[part].clone()),
            Keys::Matching(pattern) => Pages::Matching {
                pattern,
                cursor: Some(0),
                seen: HashSet::new(),
                charge: self.budget.empty_reservation(),
            },
        }
    }

    /// The fields of the first rows, or of all. `None` if there is no row.
    fn sample(&self, connection: &mut Connection, all: bool) -> Result<Option<Fields>> {
        let mut found = None;
        for mut pages in (0..self.parts()).map(|part| self.pages(part)) {
            while (all || found.is_none())
                && let Some(page) = pages.next(connection)?
            {
                let (fields, mut asked): (&mut Fields, _) = (found.get_or_insert_default(), pipe());
                page.iter().for_each(|member| _ = asked.cmd("HGETALL").arg(self.key(member)));
                for (name, value) in asked.query::<Vec<Vec<(Vec<u8>, Vec<u8>)>>>(connection)?.into_iter().flatten() {
                    let is_number = str::from_utf8(&value).is_ok_and(|text| text.parse::<f64>().is_ok());
                    fields.saw(str::from_utf8(&name).map_err(|_| Error::usage(NOT_TEXT))?, Some(is_number));
                }
            }
        }
        Ok(found)
    }

    fn key(&self, member: &[u8]) -> Vec<u8> {
        if let Keys::Listed(_, index) = &self.keys { index.row(member) } else { member.into() }
    }

    fn scan(&self, part: usize, columns: &[usize], take: TakeRow) -> Result<()> {
        let (connection, mut pages) = (&mut connect(&self.address)?, self.pages(part));
        let names = self.fields.to_fetch(columns);
        let (mut command, mut commands) = (Cmd::new(), Vec::new());
        while let Some(page) = pages.next(connection)? {
            commands.clear();
            for member in &page {
                command.clear();
                command.arg("HMGET").arg(self.key(member)).arg(&names).write_packed_command(&mut commands);
            }
            connection.send_packed_command(&commands)?;
            for member in &page {
                let name = || format!("key {}", shown(&String::from_utf8_lossy(&self.key(member))));
                let reply = connection
                    .recv_response()?
                    .extract_error()
                    .map_err(|error| Error::usage(format!("{}: {error}", name())))?;
                let values = reply.as_sequence().filter(|values| values.len() == names.len());
                let values = values.ok_or_else(|| Error::failed("the server's answer is not valid"))?;
                let cell = |(at, value): (usize, _)| match value as &Reply {
                    _ if self.key_column.is_some() && columns.get(at).copied() == self.key_column => text(member),
                    Reply::BulkString(bytes) => text(bytes),
                    _ => Some(Cell::Empty),
                };
                let cells = values.iter().enumerate().map(cell).collect::<Option<Vec<_>>>();
                let cells = cells.ok_or_else(|| Error::usage(format!("{}: {NOT_TEXT}", name())))?;
                take(Row { cells: self.fields.checked(&cells, columns, &name)?, name: &name })?;
            }
        }
        // A table that is replaced meanwhile has its index taken away first.
        match &self.keys {
            Keys::Listed(_, index) if !index.exists(connection)? => {
                Err(Error::failed("it was removed while it was read"))
            }
            _ => Ok(()),
        }
    }
}

pub(super) const NOT_TEXT: &str = "a value is not UTF-8 text; values that Java serialised cannot be read";

#[inline]
fn text(bytes: &[u8]) -> Option<Cell<'_>> {
    str::from_utf8(bytes).ok().map(number_or_text)
}

impl Rows for Table {
    fn headings(&self) -> &[Heading] {
        &self.fields.headings
    }

    fn parts(&self) -> usize {
        if let Keys::Listed(spans, _) = &self.keys { spans.len() } else { 1 }
    }

    fn read(&self, part: usize, columns: &[usize], take: TakeRow) -> Result<(), InputError> {
        Ok(self.scan(part, columns, take)?)
    }
}
