//! Reading at one moment, on several connections.
//!
//! `TRUNCATE`, and dropping a table to make it anew, ignore snapshots: an older one finds the table empty. So each
//! table is locked against those, and is then checked to be the one that the snapshot knew.

use std::sync::Mutex;

use graphhost_graph::lock;

use super::{Link, literal};
use crate::sql::Link as _;
use crate::{Address, Error, Result, Value};

const BEGIN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
const MOST_TRIES: usize = 20;
/// `pg_class` is read as of the snapshot, and the function tells how things are now.
const COUNT_REWRITTEN: &str = "SELECT count(*) FROM pg_locks LEFT JOIN pg_class ON pg_class.oid = relation \
    WHERE pid = pg_backend_pid() AND locktype = 'relation' \
    AND (pg_class.oid IS NULL OR (relfilenode <> 0 AND relfilenode <> pg_relation_filenode(relation)))";

/// A snapshot that other connections can share.
pub(crate) struct Exported {
    name: String,
    /// The tables and queries that are held, as in SQL.
    sources: Mutex<Vec<String>>,
}

/// What an address names, as it may follow `FROM`.
pub(super) fn source(address: &Address) -> Result<String> {
    // The line break ends any comment.
    query(address).map_or_else(|| Ok(Link::table_name(address, address.table()?)), |sql| Ok(format!("({sql}\n)")))
}

pub(super) fn query(address: &Address) -> Option<&str> {
    Some(address.param("query")?.trim_end_matches(|c: char| c == ';' || c.is_whitespace()))
}

impl Link {
    /// Begins to read what the address names. A server that only speaks PostgreSQL's protocol may export nothing.
    pub(super) fn begin_reading(&mut self, address: &Address) -> Result<Option<Exported>> {
        for _ in 0..MOST_TRIES {
            self.run(BEGIN)?;
            let Ok(names) = self.values("SELECT pg_export_snapshot()", &[]) else {
                return self.run(&format!("ROLLBACK; {BEGIN}")).map(|()| None);
            };
            let exported = Exported { name: names.iter().map(Value::to_text).collect(), sources: Mutex::default() };
            if self.hold(&exported, address)? {
                return Ok(Some(exported));
            }
            self.run("ROLLBACK")?;
        }
        Err(rewritten())
    }

    /// Locks what an address names, and says whether the snapshot still has its rows.
    pub(super) fn hold(&mut self, exported: &Exported, address: &Address) -> Result<bool> {
        let source = source(address)?;
        if lock(&exported.sources).contains(&source) {
            return Ok(true);
        }
        // Alone, a query can be seen to be one whole statement.
        query(address).map(|sql| self.runtime.block_on(self.client.prepare(sql))).transpose()?;
        self.lock(&source)?;
        lock(&exported.sources).push(source);
        Ok(self.integer(COUNT_REWRITTEN, &[])? == Some(0))
    }

    /// Planning locks every table that would be read, through any view or partition.
    fn lock(&self, source: &str) -> Result<()> {
        Ok(self
            .runtime
            .block_on(self.client.execute(&format!("EXPLAIN SELECT * FROM {source} AS t"), &[]))
            .map(drop)?)
    }

    /// Gives up if someone is waiting for a table, since they wait for the first connection, which would wait for this.
    pub(super) fn share(&self, exported: &Exported) -> Result<()> {
        self.run(&format!(
            "{BEGIN}; SET TRANSACTION SNAPSHOT {}; SET LOCAL lock_timeout = 200",
            literal(&exported.name)?
        ))?;
        lock(&exported.sources).clone().iter().try_for_each(|source| self.lock(source))
    }
}

pub(super) fn rewritten() -> Error {
    Error::failed("it was emptied or replaced while the graph was being read; try again")
}
