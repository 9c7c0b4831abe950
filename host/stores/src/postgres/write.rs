//! Writing a table with `COPY`, in one transaction.

use std::pin::pin;

use bytes::Bytes;
use futures_util::SinkExt;
use graphhost_export::spell;
use graphhost_graph::Cell;

use super::Link;
use crate::sql::{Link as _, Rewrite, listed, upsert};
use crate::table::Writing;
use crate::{Address, Pending, Result};

const CHUNK_BYTES: usize = 128 << 10;
const STAGED: &str = "pg_temp.graphhost_staged";

pub(crate) fn exists(address: &Address) -> Result<bool> {
    address.allow(&["table", "schema", "key"], None)?;
    let table = Link::table_name(address, address.table()?);
    Ok(!Link::connect(address)?.columns(&table)?.is_empty())
}

pub(crate) fn stage(writing: Writing) -> Result<Pending> {
    let (rewrite, mut link) = (Rewrite::of::<Link>(writing)?, Link::connect(&writing.output.address)?);
    let (table, columns) = (&rewrite.table, listed(&rewrite.headings));
    link.run("BEGIN")?;
    if rewrite.make_room(&mut link, "TRUNCATE")? {
        copy(&link, &format!("{table} ({columns})"), writing)?;
    } else {
        // The staged rows get the table's own types.
        link.run(&format!("CREATE TABLE {STAGED} AS SELECT {columns} FROM {table} WITH NO DATA"))?;
        copy(&link, STAGED, writing)?;
        // Two upserts at once could otherwise both add one id.
        link.run(&format!("ANALYZE {STAGED}; LOCK TABLE {table} IN SHARE ROW EXCLUSIVE MODE"))?;
        upsert(&mut link, &rewrite, STAGED)?;
        link.run(&format!("DROP TABLE {STAGED}"))?;
    }
    Ok(Pending::new(&writing.output.address, move || link.run("COMMIT")))
}

/// The rows go as text, which the server reads as whichever types its columns have.
fn copy(link: &Link, into: &str, writing: Writing) -> Result<()> {
    let mut sink = pin!(link.runtime.block_on(link.client.copy_in::<_, Bytes>(&format!("COPY {into} FROM STDIN")))?);
    let mut chunk = Vec::new();
    writing.each_row(|cells| {
        for &cell in cells {
            match cell {
                Cell::Empty => chunk.extend(b"\\N"),
                Cell::Text(text) => text.bytes().for_each(|byte| match byte {
                    b'\\' => chunk.extend(b"\\\\"),
                    b'\t' => chunk.extend(b"\\t"),
                    b'\n' => chunk.extend(b"\\n"),
                    b'\r' => chunk.extend(b"\\r"),
                    _ => chunk.push(byte),
                }),
                _ => spell(cell, &mut chunk),
            }
            chunk.push(b'\t');
        }
        chunk.pop();
        chunk.push(b'\n');
        if chunk.len() >= CHUNK_BYTES {
            link.runtime.block_on(sink.send(std::mem::take(&mut chunk).into()))?;
        }
        Ok(())
    })?;
    link.runtime.block_on(sink.send(chunk.into()))?;
    Ok(link.runtime.block_on(sink.finish()).map(drop)?)
}
