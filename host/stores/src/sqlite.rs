//! SQLite, which is built in.

mod read;
mod write;

use std::sync::Mutex;
use std::time::Duration;

use graphhost_graph::{Cell, lock};
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};

pub(crate) use self::read::rows;
pub(crate) use self::write::{exists, stage};
use crate::sql::{self, Column, quoted};
use crate::{Address, Error, Result, Type, Value};

/// For another program's lock.
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Link(Connection);

impl Link {
    fn open(address: &Address, access: OpenFlags) -> Result<Self> {
        // A path that starts with `file:` or `:memory:` is only a path once it is absolute.
        let path = std::path::absolute(&address.path).map_err(|_| Error::usage("the URL names no file"))?;
        if !access.contains(OpenFlags::SQLITE_OPEN_CREATE) && !path.exists() {
            return Err(Error::usage("there is no such file"));
        }
        let connection = Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.busy_timeout(PATIENCE)?;
        // Otherwise the quoted name of a column that is not there would be taken for text.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        // Otherwise emptying a table could delete rows from others.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
        Ok(Self(connection))
    }

    fn reading(address: &Address, patience: Duration) -> Result<Self> {
        let link = Self::open(address, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        link.0.busy_timeout(patience)?;
        link.0.execute_batch("BEGIN")?;
        link.0.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
        Ok(link)
    }

    /// A number that changes when any other connection commits.
    fn version(&self) -> Result<i64> {
        Ok(self.0.query_row("PRAGMA data_version", [], |row| row.get(0))?)
    }
}

impl sql::Link for Link {
    /// A connection outside any transaction, and the version that it saw before the first one began.
    type Pin = (Mutex<Link>, i64);

    const BEGIN: &str = "BEGIN IMMEDIATE";
    const ORDERS_TEXT_BY_BYTES: bool = true;
    const FOLDS_CASE: bool = true;

    fn connect(address: &Address) -> Result<Self> {
        Self::open(address, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)
    }

    fn pinned(address: &Address) -> Result<(Self, Self::Pin)> {
        let witness = Self::open(address, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let version = witness.version()?;
        witness.0.busy_timeout(Duration::ZERO)?;
        Ok((Self::reading(address, PATIENCE)?, (Mutex::new(witness), version)))
    }

    fn join(address: &Address, (witness, version): &Self::Pin) -> Option<Self> {
        let link = Self::reading(address, Duration::ZERO).ok()?;
        (lock(witness).version().ok()? == *version).then_some(link)
    }

    fn table_name(_: &Address, table: &str) -> String {
        format!("main.{}", quoted(table))
    }

    fn columns(&mut self, table: &str) -> Result<Vec<Column>> {
        let mut statement =
            self.0.prepare(&format!("PRAGMA main.table_info({})", table.trim_start_matches("main.")))?;
        let column = |row: &rusqlite::Row| {
            let declared: String = row.get("type")?;
            Ok(Column { name: row.get("name")?, is_numeric: !declared.is_empty() && !holds_text(&declared) })
        };
        Ok(statement.query_map([], column)?.collect::<Result<_, _>>()?)
    }

    fn column_type(kind: &Type) -> &'static str {
        match kind {
            Type::Boolean | Type::Int | Type::Long => "INTEGER",
            Type::Float | Type::Double => "REAL",
            Type::Bytes => "BLOB",
            Type::Text | Type::List(_) | Type::Map(_) | Type::Record(_) => "TEXT",
        }
    }

    fn as_bytes(column: &str) -> String {
        format!("{column} COLLATE BINARY")
    }

    fn bind(value: Value, params: &mut Vec<Value>) -> Result<String> {
        params.push(if matches!(value, Value::List(_) | Value::Map(_)) { Value::Text(value.to_text()) } else { value });
        Ok("?".into())
    }

    fn execute(&mut self, sql: &str, params: &[Value]) -> Result<u64> {
        Ok(self.0.prepare_cached(sql)?.execute(params_from_iter(params.iter().map(param)))? as u64)
    }

    fn query(&mut self, sql: &str, params: &[Value], take: &mut dyn FnMut(Vec<Value>) -> Result<bool>) -> Result<()> {
        let mut statement = self.0.prepare_cached(sql)?;
        let (width, mut rows) =
            (statement.column_count(), statement.query(params_from_iter(params.iter().map(param)))?);
        while let Some(row) = rows.next()? {
            let value = |at| match row.get_ref(at)? {
                ValueRef::Blob(bytes) => Ok(Value::Bytes(bytes.into())),
                other => cell(other).map(Value::from).ok_or_else(|| Error::usage("it holds text that is not UTF-8")),
            };
            if !take((0..width).map(value).collect::<Result<_>>()?)? {
                break;
            }
        }
        Ok(())
    }
}

/// Whether a column of this declared type leaves text as it is, by SQLite's rules of affinity.
fn holds_text(declared: &str) -> bool {
    let declared = declared.to_uppercase();
    !declared.contains("INT") && ["CHAR", "CLOB", "TEXT", "BLOB"].iter().any(|word| declared.contains(word))
}

fn param(value: &Value) -> ValueRef<'_> {
    match value {
        Value::Bytes(bytes) => ValueRef::Blob(bytes),
        other => param_of(other.as_cell().unwrap_or(Cell::Empty)),
    }
}

fn param_of(cell: Cell<'_>) -> ValueRef<'_> {
    match cell {
        Cell::Empty => ValueRef::Null,
        Cell::Integer(value) => ValueRef::Integer(value),
        Cell::Boolean(value) => ValueRef::Integer(value.into()),
        Cell::Float(value) => ValueRef::Real(value),
        Cell::Text(text) => ValueRef::Text(text.as_bytes()),
    }
}

/// `None` for bytes, and for text that is not UTF-8.
#[inline]
fn cell(value: ValueRef<'_>) -> Option<Cell<'_>> {
    Some(match value {
        ValueRef::Null => Cell::Empty,
        ValueRef::Integer(value) => Cell::Integer(value),
        ValueRef::Real(value) => Cell::Float(value),
        ValueRef::Text(bytes) => Cell::Text(str::from_utf8(bytes).ok()?),
        ValueRef::Blob(_) => return None,
    })
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{DatabaseBusy, DatabaseLocked, DiskFull, OutOfMemory, SystemIoFailure};
        match error.sqlite_error_code() {
            Some(DatabaseBusy | DatabaseLocked | DiskFull | OutOfMemory | SystemIoFailure) => {
                Self::failed(error.to_string())
            }
            _ => Self::usage(error.to_string()),
        }
    }
}
