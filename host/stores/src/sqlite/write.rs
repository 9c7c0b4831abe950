//! Writing a table. Its rows wait in a temporary one, so the database is locked only for the commit.

use std::path::Path;

use rusqlite::{OpenFlags, params_from_iter};

use super::{Link, param_of};
use crate::sql::{Link as _, Rewrite, listed, upsert};
use crate::table::Writing;
use crate::{Address, Error, Pending, Result};

const STAGED: &str = "temp.graphhost_staged";
const TYPED: &str = "temp.graphhost_typed";

pub(crate) fn exists(address: &Address) -> Result<bool> {
    address.allow(&["table", "key"], Some(&[]))?;
    let (table, file) = (Link::table_name(address, address.table()?), std::path::absolute(&address.path));
    match file {
        Ok(file) if !file.exists() && file.parent().is_some_and(Path::is_dir) => Ok(false),
        Ok(file) if !file.exists() => Err(Error::usage("there is no such folder")),
        _ => Ok(!Link::open(address, OpenFlags::SQLITE_OPEN_READ_WRITE)?.columns(&table)?.is_empty()),
    }
}

pub(crate) fn stage(writing: Writing) -> Result<Pending> {
    let (rewrite, mut link) = (Rewrite::of::<Link>(writing)?, Link::connect(&writing.output.address)?);
    link.0.execute_batch(&format!("BEGIN; CREATE TABLE {STAGED} ({})", rewrite.definition))?;
    let mut insert =
        link.0.prepare(&format!("INSERT INTO {STAGED} VALUES ({})", vec!["?"; rewrite.headings.len()].join(",")))?;
    writing.each_row(|cells| Ok(insert.execute(params_from_iter(cells.iter().copied().map(param_of))).map(drop)?))?;
    drop(insert);
    link.execute("COMMIT", &[])?;
    Ok(Pending::new(&writing.output.address, move || {
        link.execute(Link::BEGIN, &[])?;
        if rewrite.make_room(&mut link, "DELETE FROM")? {
            link.execute(
                &format!("INSERT INTO {} ({}) SELECT * FROM {STAGED}", rewrite.table, listed(&rewrite.headings)),
                &[],
            )?;
        } else {
            // With the table's own types, ids compare as they are stored, and by an index.
            let (table, columns) = (&rewrite.table, listed(&rewrite.headings));
            link.0.execute_batch(&format!(
                "CREATE TABLE {TYPED} AS SELECT {columns} FROM {table} WHERE false; INSERT INTO {TYPED} SELECT * FROM {STAGED}"
            ))?;
            upsert(&mut link, &rewrite, TYPED)?;
        }
        link.execute("COMMIT", &[]).map(drop)
    }))
}
