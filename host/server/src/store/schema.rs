//! The tables, as the steps that make them.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use crate::error::{Error, Result};

/// A database's `user_version` is how many of these it has had. A step that has been released never changes.
const MIGRATIONS: &[&str] = &[include_str!("schema/1.sql")];

pub fn open(path: &Path) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(10))?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.execute_batch(
        "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
         PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16777216;",
    )?;
    migrate(&mut connection, MIGRATIONS)?;
    Ok(connection)
}

/// Takes all the steps that are due, or none.
fn migrate(connection: &mut Connection, steps: &[&str]) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let taken: usize = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let due = steps.get(taken..).ok_or_else(|| {
        Error::bad(format!(
            "its schema is version {taken}, and this release knows {}; use a later graphhost",
            steps.len()
        ))
    })?;
    if !due.is_empty() {
        due.iter().try_for_each(|step| transaction.execute_batch(step))?;
        transaction.pragma_update(None, "user_version", steps.len())?;
    }
    Ok(transaction.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_are_taken_once_and_all_or_not_at_all() {
        let steps = ["CREATE TABLE t (a); INSERT INTO t VALUES (1)", "UPDATE t SET a = a + 1", "not SQL"];
        let mut connection = Connection::open_in_memory().unwrap();
        let value =
            |connection: &Connection| connection.query_one("SELECT a FROM t", [], |row| row.get::<_, u8>(0)).unwrap();
        migrate(&mut connection, &steps[..1]).unwrap();
        assert!(migrate(&mut connection, &steps).is_err());
        assert_eq!(value(&connection), 1);
        for _ in 0..2 {
            migrate(&mut connection, &steps[..2]).unwrap();
            assert_eq!(value(&connection), 2);
        }
        assert!(migrate(&mut connection, &steps[..1]).unwrap_err().message.contains("a later graphhost"));
    }
}
