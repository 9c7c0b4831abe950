//! Records in either of Gora's two layouts: one hash, or a key for each field.

use std::collections::BTreeMap;
use std::ops::RangeBounds;
use std::sync::{Arc, Mutex};

use graphhost_graph::lock;
use redis::{Connection, Pipeline, Value as Reply, pipe};

use super::index::{Index, Span};
use super::read::NOT_TEXT;
use super::{TLS_FILES, connect, master};
use crate::changes::Changes;
use crate::gora::{Mapping, Placed, RedisSettings};
use crate::{Address, DataStore, Error, Key, KeyRange, Record, Result, Schema, Type, Value, Visit};

const PROBED_RECORDS: usize = 64;

pub(crate) fn records(
    mut address: Address,
    schema: Schema,
    mapping: Mapping,
    settings: &RedisSettings,
) -> Result<Arc<dyn DataStore>> {
    address.allow(&["table"], Some(&TLS_FILES))?;
    if address.path.is_empty() {
        address.path = mapping.database.unwrap_or_default();
    }
    let prefix = address.table().unwrap_or(&mapping.table).to_owned();
    let address = master(&address, settings.master.as_deref())?.with("table", &prefix);
    let place = |(Placed { column, kind }, field): (Placed, &crate::Field)| {
        let shape = match (kind.as_str(), &field.kind) {
            _ if !settings.is_multikey => Shape::InHash,
            ("list", Type::List(_)) => Shape::List,
            ("hash", Type::Map(_) | Type::Record(_)) => Shape::Hash,
            _ => Shape::String,
        };
        (column, shape)
    };
    let places = mapping.fields.into_iter().zip(&schema.fields).map(place).collect();
    let idle = Mutex::new(vec![connect(&address)?]);
    Ok(Arc::new(Store { index: Index::new(&prefix), address, schema, places, idle, changes: Mutex::default() }))
}

/// How a field is kept.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    InHash,
    String,
    List,
    Hash,
}

struct Store {
    address: Address,
    schema: Schema,
    index: Index,
    /// The column of each field.
    places: Vec<(String, Shape)>,
    idle: Mutex<Vec<Connection>>,
    changes: Mutex<Changes>,
}

fn own_key(row: &[u8], column: &str) -> Vec<u8> {
    [row, b".", column.as_bytes()].concat()
}

impl Store {
    fn with_connection<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let idle = lock(&self.idle).pop();
        let mut connection = idle.map_or_else(|| connect(&self.address), Ok)?;
        work(&mut connection).inspect(|_| lock(&self.idle).push(connection))
    }

    /// Sends the records that wait, as one transaction.
    fn send(&self, changes: &mut Changes) -> Result<()> {
        let mut commands = pipe();
        for (key, record) in changes.take() {
            let row = self.index.row(key.to_string().as_bytes());
            let set = self.places.iter().zip(record).filter_map(|(place, value)| Some((place, value?)));
            set.for_each(|((column, shape), value)| set_field(&mut commands, &row, column, *shape, value));
            let score = if let Key::Integer(key) = key { key } else { 0 };
            commands.cmd("ZADD").arg(&self.index.name).arg(score).arg(key.to_string());
        }
        if commands.is_empty() {
            Ok(())
        } else {
            self.with_connection(|connection| Ok(commands.atomic().exec(connection)?))
        }
    }

    fn remove_own_keys(&self, commands: &mut Pipeline, row: &[u8]) {
        for (column, _) in self.places.iter().filter(|(_, shape)| *shape != Shape::InHash) {
            commands.cmd("UNLINK").arg(own_key(row, column)).ignore();
        }
    }

    fn fetch(&self, connection: &mut Connection, keys: &[Key], fields: &[usize]) -> Result<Vec<Record>> {
        let mut commands = pipe();
        for row in keys.iter().map(|key| self.index.row(key.to_string().as_bytes())) {
            for (column, shape) in fields.iter().map(|&field| &self.places[field]) {
                match shape {
                    Shape::InHash => commands.cmd("HGET").arg(&row).arg(column),
                    Shape::String => commands.cmd("GET").arg(own_key(&row, column)),
                    Shape::List => commands.cmd("LRANGE").arg(own_key(&row, column)).arg(0).arg(-1),
                    Shape::Hash => commands.cmd("HGETALL").arg(own_key(&row, column)),
                };
            }
        }
        let replies: Vec<Reply> = if commands.is_empty() { Vec::new() } else { commands.query(connection)? };
        let mut replies = replies.into_iter();
        let record = |key: &Key| {
            let values =
                fields.iter().map(|&field| value(replies.next()?, self.places[field].1)).collect::<Option<Vec<_>>>();
            self.schema.found(key, fields, values.ok_or_else(|| Error::usage(format!("{}: {NOT_TEXT}", key.label())))?)
        };
        keys.iter().map(record).collect()
    }

    /// In the other layout, or under other names, every field would read as null.
    fn check_layout(&self, connection: &mut Connection, keys: &[Key]) -> Result<()> {
        let records =
            self.fetch(connection, &keys[..keys.len().min(PROBED_RECORDS)], &Vec::from_iter(0..self.places.len()))?;
        if records.iter().flatten().flatten().any(|value| *value != Value::Null) {
            return Ok(());
        }
        let fix = "check its columns and gora.datastore.redis.storage; names that Java serialised cannot be read";
        Err(Error::usage(format!("the records have none of the mapping's fields; {fix}")))
    }

    fn key(&self, member: Vec<u8>) -> Result<Key> {
        self.schema.key.key(Value::Text(String::from_utf8(member).map_err(|_| Error::usage(NOT_TEXT))?))
    }
}

fn set_field(commands: &mut Pipeline, row: &[u8], column: &str, shape: Shape, value: Value) {
    let key = own_key(row, column);
    match (shape, &value) {
        (Shape::InHash, Value::Null) => commands.cmd("HDEL").arg(row).arg(column),
        (Shape::InHash, _) => commands.cmd("HSET").arg(row).arg(column).arg(value.to_text()),
        (Shape::List, Value::List(items)) if !items.is_empty() => {
            commands.cmd("DEL").arg(&key).cmd("RPUSH").arg(key).arg(Vec::from_iter(items.iter().map(Value::to_text)))
        }
        (Shape::Hash, Value::Map(entries)) if entries.values().any(|value| *value != Value::Null) => {
            let entries =
                entries.iter().filter(|(_, value)| **value != Value::Null).map(|(name, value)| (name, value.to_text()));
            commands.cmd("DEL").arg(&key).cmd("HSET").arg(key).arg(Vec::from_iter(entries))
        }
        (Shape::List | Shape::Hash, _) | (_, Value::Null) => commands.cmd("DEL").arg(key),
        (Shape::String, _) => commands.cmd("SET").arg(key).arg(value.to_text()),
    };
}

/// Redis has no empty list or hash, so one reads as null.
fn value(reply: Reply, shape: Shape) -> Option<Value> {
    Some(match reply {
        Reply::BulkString(bytes) => Value::Text(String::from_utf8(bytes).ok()?),
        Reply::Array(items) if !items.is_empty() => {
            let mut items = items.into_iter().map(|item| value(item, shape)).collect::<Option<Vec<_>>>()?.into_iter();
            match shape {
                Shape::Hash => Value::Map(BTreeMap::from_iter(std::iter::from_fn(|| {
                    Some((items.next()?.to_text(), items.next()?))
                }))),
                _ => Value::List(items.collect()),
            }
        }
        _ => Value::Null,
    })
}

impl DataStore for Store {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn name(&self) -> String {
        self.address.to_string()
    }

    fn address(&self) -> Option<&Address> {
        Some(&self.address)
    }

    fn schema_exists(&self) -> Result<bool> {
        self.with_connection(|connection| self.index.exists(connection))
    }

    fn create_schema(&self) -> Result<()> {
        Ok(())
    }

    fn delete_schema(&self) -> Result<()> {
        lock(&self.changes).take();
        self.with_connection(|connection| {
            self.index.drop_rows(connection, |commands, row| self.remove_own_keys(commands, row))
        })
    }

    fn put(&self, key: Key, record: Record) -> Result<()> {
        let changes = &mut *lock(&self.changes);
        if changes.put(&self.schema, key, record)? { self.send(changes) } else { Ok(()) }
    }

    fn delete(&self, key: &Key) -> Result<bool> {
        self.flush()?;
        let (mut commands, row) = (pipe(), self.index.row(key.to_string().as_bytes()));
        self.remove_own_keys(&mut commands, &row);
        commands.atomic().cmd("UNLINK").arg(row).ignore().cmd("ZREM").arg(&self.index.name).arg(key.to_string());
        self.with_connection(|connection| Ok(commands.query::<(bool,)>(connection)?.0))
    }

    fn scan(&self, range: &KeyRange, fields: &[usize], visit: Visit) -> Result<()> {
        let mut span = Span::of(range, self.schema.key);
        self.with_connection(|connection| {
            if self.index.order(connection)?.is_some_and(|order| order != self.schema.key) {
                return Err(Error::usage("its keys are not ordered as the mapping's keyClass says"));
            }
            let mut is_first = range.single().is_none();
            loop {
                let keys = self.index.page(connection, &mut span)?.into_iter().map(|member| self.key(member));
                let mut keys = keys.collect::<Result<Vec<_>>>()?;
                if keys.is_empty() {
                    return Ok(());
                } else if std::mem::take(&mut is_first) {
                    self.check_layout(connection, &keys)?;
                }
                keys.retain(|key| range.contains(key));
                for (record, key) in self.fetch(connection, &keys, fields)?.into_iter().zip(keys) {
                    if !visit(key, record)? {
                        return Ok(());
                    }
                }
            }
        })
    }

    fn flush(&self) -> Result<()> {
        self.send(&mut lock(&self.changes))
    }

    fn split_keys(&self, range: &KeyRange, parts: usize) -> Result<Vec<Key>> {
        let span = Span::of(range, self.schema.key);
        let splits = self.with_connection(|connection| self.index.splits(connection, &span, parts, 1))?;
        splits.into_iter().map(|(member, _)| self.key(member)).collect()
    }
}
