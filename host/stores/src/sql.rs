//! What PostgreSQL and SQLite share.

mod records;
mod rewrite;

use std::sync::Mutex;

use graphhost_graph::lock;

pub(crate) use self::records::records;
pub(crate) use self::rewrite::{Rewrite, upsert};
use crate::{Address, Result, Type, Value};

/// One column of a table that exists.
pub(crate) struct Column {
    pub name: String,
    /// Whether it would turn the text `007` into the number 7.
    pub is_numeric: bool,
}

/// One connection.
pub(crate) trait Link: Send + Sized + 'static {
    /// What lets another connection see what this one sees.
    type Pin: Send + Sync;

    /// What starts a transaction that writes.
    const BEGIN: &str;

    /// Whether the usual index on a column of text has it in the order of its bytes.
    const ORDERS_TEXT_BY_BYTES: bool;

    /// Whether names that differ only in case are one name, even in quotes.
    const FOLDS_CASE: bool;

    fn connect(address: &Address) -> Result<Self>;

    /// Connects, in a transaction that only reads.
    fn pinned(address: &Address) -> Result<(Self, Self::Pin)>;

    /// Connects, in such a transaction that sees the same.
    fn join(address: &Address, pin: &Self::Pin) -> Option<Self>;

    /// A table's name in SQL.
    fn table_name(address: &Address, table: &str) -> String;

    /// The columns of a table, which is none if it does not exist. It is named as in SQL.
    fn columns(&mut self, table: &str) -> Result<Vec<Column>>;

    fn column_type(kind: &Type) -> &'static str;

    /// What makes a column compare as text, by bytes.
    fn as_bytes(column: &str) -> String;

    /// The SQL for a value, which may be a parameter that is added to `params`.
    fn bind(value: Value, params: &mut Vec<Value>) -> Result<String>;

    /// Gives the number of rows that it changed.
    fn execute(&mut self, sql: &str, params: &[Value]) -> Result<u64>;

    /// `take` says whether it wants more rows.
    fn query(&mut self, sql: &str, params: &[Value], take: &mut dyn FnMut(Vec<Value>) -> Result<bool>) -> Result<()>;

    /// The first column of each row.
    fn values(&mut self, sql: &str, params: &[Value]) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        self.query(sql, params, &mut |row| {
            values.extend(row.into_iter().take(1));
            Ok(true)
        })?;
        Ok(values)
    }

    fn integer(&mut self, sql: &str, params: &[Value]) -> Result<Option<i64>> {
        Ok(self.values(sql, params)?.first().and_then(|value| value.to_text().parse().ok()))
    }
}

/// A name that stays a name, whatever it holds.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(crate) fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(names.into_iter().map(|name| quoted(name.as_ref()))).join(", ")
}

/// A database as it was at one moment, for any number of threads.
pub(crate) struct Snapshot<L: Link> {
    address: Address,
    pub pin: L::Pin,
    leader: Mutex<L>,
}

impl<L: Link> Snapshot<L> {
    pub fn begin(address: &Address) -> Result<Self> {
        let (leader, pin) = L::pinned(address)?;
        Ok(Self { address: address.clone(), pin, leader: Mutex::new(leader) })
    }

    /// A connection besides those in use, if one can be had.
    pub fn another(&self) -> Option<L> {
        L::join(&self.address, &self.pin)
    }

    /// Without another connection, the work waits its turn on the first.
    pub fn with_link<T, E>(&self, work: impl FnOnce(&mut L) -> Result<T, E>) -> Result<T, E> {
        if let Ok(mut leader) = self.leader.try_lock() {
            return work(&mut leader);
        }
        match self.another() {
            Some(mut link) => work(&mut link),
            None => work(&mut lock(&self.leader)),
        }
    }
}
