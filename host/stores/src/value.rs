//! Keys, and the values that records hold.

use std::collections::BTreeMap;
use std::fmt;

use graphhost_formats::shown;
use graphhost_graph::Cell;
use serde_json::Value as Json;

use crate::{Error, Result};

/// What a store's keys are, which decides their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    /// Ordered as numbers.
    Integer,
    /// Ordered by their UTF-8 bytes, so `10` comes before `2`.
    Text,
}

/// The key of a record.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs)]
pub enum Key {
    Integer(i64),
    Text(String),
}

/// A slot for each field of a schema, in its order. `None` is a field that was not asked for, or is not to be changed.
pub type Record = Vec<Option<Value>>;

/// The value of a field.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs)]
pub enum Value {
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    /// A map, or a nested record.
    Map(BTreeMap<String, Value>),
}

impl KeyKind {
    /// The key of this kind that a value stands for.
    pub fn key(self, value: Value) -> Result<Key> {
        match (self, value) {
            (Self::Integer, Value::Integer(key)) => Ok(Key::Integer(key)),
            (Self::Integer, Value::Text(text)) if let Cell::Integer(key) = graphhost_formats::number_or_text(&text) => {
                Ok(Key::Integer(key))
            }
            (Self::Text, Value::Integer(key)) => Ok(Key::Text(key.to_string())),
            (Self::Text, Value::Text(key)) => Ok(Key::Text(key)),
            (Self::Integer, other) => Err(Error::usage(format!("the key {} is not a plain integer", other.shown()))),
            (Self::Text, other) => Err(Error::usage(format!("the key {} is not text", other.shown()))),
        }
    }
}

impl Key {
    /// What a message calls its record.
    pub fn label(&self) -> String {
        format!("key {}", shown(&self.to_string()))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(key) => key.fmt(formatter),
            Self::Text(key) => key.fmt(formatter),
        }
    }
}

impl From<Key> for Value {
    fn from(key: Key) -> Self {
        match key {
            Key::Integer(key) => Self::Integer(key),
            Key::Text(key) => Self::Text(key),
        }
    }
}

impl From<Cell<'_>> for Value {
    fn from(cell: Cell) -> Self {
        match cell {
            Cell::Empty => Self::Null,
            Cell::Integer(value) => Self::Integer(value),
            Cell::Float(value) => Self::Float(value),
            Cell::Boolean(value) => Self::Boolean(value),
            Cell::Text(text) => Self::Text(text.into()),
        }
    }
}

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Boolean(value),
            Json::Number(number) => {
                number.as_i64().map(Self::Integer).or(number.as_f64().map(Self::Float)).unwrap_or(Self::Null)
            }
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(entries) => Self::Map(entries.into_iter().map(|(name, json)| (name, json.into())).collect()),
        }
    }
}

impl Value {
    /// It as a table's cell, unless it is bytes, a list or a map.
    pub fn as_cell(&self) -> Option<Cell<'_>> {
        Some(match self {
            Self::Null => Cell::Empty,
            Self::Boolean(value) => Cell::Boolean(*value),
            Self::Integer(value) => Cell::Integer(*value),
            Self::Float(value) => Cell::Float(*value),
            Self::Text(text) => Cell::Text(text),
            Self::Bytes(_) | Self::List(_) | Self::Map(_) => return None,
        })
    }

    /// It for a store that holds only text, from which [`Type::fit`](crate::Type::fit) gets it back. Lists and maps
    /// are JSON, bytes are hexadecimal after `\x`, and null is empty.
    pub fn to_text(&self) -> String {
        let mut text = Vec::new();
        match self {
            Self::Bytes(bytes) => return format!("\\x{}", hex::encode(bytes)),
            Self::List(_) | Self::Map(_) => return self.to_json().to_string(),
            _ => self.as_cell().into_iter().for_each(|cell| graphhost_export::spell(cell, &mut text)),
        }
        String::from_utf8(text).expect("a cell is spelled in UTF-8")
    }

    fn to_json(&self) -> Json {
        match self {
            Self::Null => Json::Null,
            Self::Boolean(value) => (*value).into(),
            Self::Integer(value) => (*value).into(),
            Self::Float(value) if value.is_finite() => (*value).into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries.iter().map(|(name, value)| (name, value.to_json())).collect(),
            _ => self.to_text().into(),
        }
    }

    pub(crate) fn shown(&self) -> String {
        if *self == Self::Null { "null".into() } else { shown(&self.to_text()) }
    }
}
