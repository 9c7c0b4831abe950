//! Writing rows as hashes. A new table has no index until it is committed, so nobody reads a part of it.

use graphhost_export::spell;
use graphhost_graph::Cell;
use redis::{Connection, cmd, pipe};

use super::index::Index;
use super::{BATCH_ROWS, TLS_FILES, connect};
use crate::table::Writing;
use crate::{Address, Holds, KeyKind, Pending, Result, TableOutput, WriteMode};

pub(crate) fn exists(address: &Address) -> Result<bool> {
    address.allow(&["table", "key"], Some(&TLS_FILES))?;
    Index::new(address.table()?).exists(&mut connect(address)?)
}

pub(crate) fn stage(writing: Writing) -> Result<Pending> {
    let TableOutput { address, mode, holds } = writing.output;
    let (index, mut connection) = (Index::new(address.table()?), connect(address)?);
    let exists = index.exists(&mut connection)?;
    mode.allows(exists)?;
    let is_upsert = exists && *mode == WriteMode::Upsert;
    let filled = if is_upsert { index.clone() } else { index.beside("building") };
    if !is_upsert {
        filled.drain(&mut connection, &|_, _| {})?;
        index.drop_rows(&mut connection, |_, _| {})?;
    }
    if *mode == WriteMode::Create {
        check_vacant(&index, writing, &mut connection)?;
    }
    let has_scores = !is_upsert || index.order(&mut connection)? != Some(KeyKind::Text);
    let (headings, mut commands, mut members, mut count) = (writing.headings(), pipe(), Vec::new(), 0);
    let mut send = |commands: &mut redis::Pipeline, members: &mut Vec<(i64, Vec<u8>)>| {
        if !members.is_empty() {
            // As one transaction, a batch leaves no row that the next try would not find and remove.
            commands
                .atomic()
                .cmd("ZADD")
                .arg(&filled.name)
                .arg("NX")
                .arg(std::mem::take(members))
                .exec(&mut connection)?;
        }
        commands.clear();
        Ok(())
    };
    writing.each_row(|cells| {
        count += 1;
        let id = row_id(cells, count, *holds);
        let (member, fields) = (spelled(id), || headings.iter().zip(cells));
        let row = index.row(&member);
        let empty = Vec::from_iter(fields().filter(|(_, cell)| **cell == Cell::Empty).map(|(name, _)| name));
        if *mode == WriteMode::Replace {
            commands.cmd("UNLINK").arg(&row);
        } else if !empty.is_empty() {
            commands.cmd("HDEL").arg(&row).arg(empty);
        }
        let set = Vec::from_iter(
            fields().filter(|(_, cell)| **cell != Cell::Empty).map(|(name, &cell)| (name, spelled(cell))),
        );
        if !set.is_empty() {
            commands.cmd("HSET").arg(row).arg(set);
        }
        members.push((if let (Cell::Integer(id), true) = (id, has_scores) { id } else { 0 }, member));
        if members.len() == BATCH_ROWS { send(&mut commands, &mut members) } else { Ok(()) }
    })?;
    send(&mut commands, &mut members)?;
    let mode = *mode;
    Ok(Pending::new(address, move || match is_upsert || count == 0 {
        true => Ok(()),
        false if mode == WriteMode::Replace => {
            Ok(cmd("RENAME").arg(&filled.name).arg(&index.name).exec(&mut connection)?)
        }
        false => WriteMode::Create
            .allows(!cmd("RENAMENX").arg(&filled.name).arg(&index.name).query::<bool>(&mut connection)?),
    }))
}

fn row_id<'a>(cells: &[Cell<'a>], number: i64, holds: Holds) -> Cell<'a> {
    if holds == Holds::Vertices { cells[0] } else { Cell::Integer(number) }
}

/// Fails if a row's key is taken, as it may be though there is no index.
fn check_vacant(index: &Index, writing: Writing, connection: &mut Connection) -> Result<()> {
    let (mut keys, mut count) = (Vec::new(), 0);
    writing.each_row(|cells| {
        count += 1;
        keys.push(index.row(&spelled(row_id(cells, count as i64, writing.output.holds))));
        if keys.len() < BATCH_ROWS && count < writing.sheet.row_count() {
            return Ok(());
        }
        WriteMode::Create.allows(cmd("EXISTS").arg(std::mem::take(&mut keys)).query::<u64>(connection)? > 0)
    })
}

fn spelled(cell: Cell) -> Vec<u8> {
    let mut text = Vec::new();
    spell(cell, &mut text);
    text
}
