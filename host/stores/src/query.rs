//! Which records, and which of their fields.

use std::cmp::Ordering;
use std::ops::{Bound, RangeBounds};

use crate::{Key, Record, Result, Schema, Type, Value};

/// Some keys in a row. The default is all of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyRange {
    /// The least.
    pub start: Option<Key>,
    /// The greatest. Only the parts of a range leave theirs out.
    pub end: Bound<Key>,
}

impl KeyRange {
    /// From `start` to `end`, with both.
    pub fn new(start: Option<Key>, end: Option<Key>) -> Self {
        Self { start, end: end.map_or(Bound::Unbounded, Bound::Included) }
    }

    /// One key.
    pub fn only(key: &Key) -> Self {
        Self::new(Some(key.clone()), Some(key.clone()))
    }

    /// Its key, if it is just one.
    pub fn single(&self) -> Option<&Key> {
        self.start.as_ref().filter(|&start| self.end.as_ref() == Bound::Included(start))
    }

    /// The ranges that it falls into when each of these keys starts one. Keys outside it are passed over.
    pub fn split(&self, mut keys: Vec<Key>) -> Vec<Self> {
        keys.retain(|key| self.contains(key) && Some(key) != self.start.as_ref());
        keys.sort();
        keys.dedup();
        let starts = [self.start.clone()].into_iter().chain(keys.iter().cloned().map(Some));
        let ends = keys.iter().cloned().map(Bound::Excluded).chain([self.end.clone()]);
        starts.zip(ends).map(|(start, end)| Self { start, end }).collect()
    }
}

impl Default for KeyRange {
    fn default() -> Self {
        Self::new(None, None)
    }
}

impl RangeBounds<Key> for KeyRange {
    fn start_bound(&self) -> Bound<&Key> {
        self.start.as_ref().map_or(Bound::Unbounded, Bound::Included)
    }

    fn end_bound(&self) -> Bound<&Key> {
        self.end.as_ref()
    }
}

/// A choice of records. The default is all of them, whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// Their keys.
    pub range: KeyRange,
    /// The fields to fetch. `None` is all.
    pub fields: Option<Vec<String>>,
    /// What they must pass.
    pub filter: Option<Filter>,
    /// The most records, of those that pass.
    pub limit: Option<usize>,
}

/// A test of a record.
#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    /// Compares one field with a value.
    Field {
        /// Its name.
        field: String,
        /// The entry to look at instead, if the field is a map.
        entry: Option<String>,
        /// How it must stand to the value.
        comparison: Comparison,
        /// What it is compared with.
        value: Value,
        /// Whether a record that lacks it fails. Otherwise it passes.
        drop_if_missing: bool,
    },
    /// Passes if all of these do.
    All(Vec<Filter>),
    /// Passes if any of these does.
    Any(Vec<Filter>),
}

/// How a field must stand to a value. Numbers compare as numbers, and text by its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Filter {
    /// The positions of the fields that it looks at.
    pub(crate) fn fields(&self, schema: &Schema) -> Result<Vec<usize>> {
        match self {
            Self::Field { field, .. } => Ok(vec![schema.position(field)?]),
            Self::All(filters) | Self::Any(filters) => {
                Ok(filters.iter().map(|filter| filter.fields(schema)).collect::<Result<Vec<_>>>()?.concat())
            }
        }
    }

    pub(crate) fn passes(&self, schema: &Schema, record: &Record) -> bool {
        match self {
            Self::All(filters) => filters.iter().all(|filter| filter.passes(schema, record)),
            Self::Any(filters) => filters.iter().any(|filter| filter.passes(schema, record)),
            Self::Field { field, entry, comparison, value, drop_if_missing } => {
                let Ok(position) = schema.position(field) else { return false };
                let (kind, found) = match (&schema.fields[position].kind, &record[position], entry) {
                    (kind, found, None) => (kind, found.as_ref()),
                    (Type::Map(kind), Some(Value::Map(entries)), Some(entry)) => (&**kind, entries.get(entry)),
                    (kind, ..) => (kind, None),
                };
                // A float field holds 0.1 less exactly than the value that it is compared with does.
                let value = kind.fit(value.clone()).unwrap_or_else(|_| value.clone());
                let found = found.filter(|found| **found != Value::Null);
                found.map_or(!drop_if_missing, |found| comparison.holds(order(found, &value)))
            }
        }
    }
}

impl Comparison {
    fn holds(self, order: Option<Ordering>) -> bool {
        order.map_or(
            self == Self::NotEqual,
            match self {
                Self::Equal => Ordering::is_eq,
                Self::NotEqual => Ordering::is_ne,
                Self::Less => Ordering::is_lt,
                Self::LessOrEqual => Ordering::is_le,
                Self::Greater => Ordering::is_gt,
                Self::GreaterOrEqual => Ordering::is_ge,
            },
        )
    }
}

fn order(found: &Value, value: &Value) -> Option<Ordering> {
    match (found, value) {
        (Value::Boolean(a), Value::Boolean(b)) => a.partial_cmp(b),
        (Value::Integer(a), Value::Integer(b)) => a.partial_cmp(b),
        (Value::Integer(a), Value::Float(b)) => (*a as f64).partial_cmp(b),
        (Value::Float(a), Value::Integer(b)) => a.partial_cmp(&(*b as f64)),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (Value::Text(a), Value::Text(b)) => a.partial_cmp(b),
        (Value::Bytes(a), Value::Bytes(b)) => a.partial_cmp(b),
        _ => (found == value).then_some(Ordering::Equal),
    }
}
