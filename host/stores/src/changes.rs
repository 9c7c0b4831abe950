//! Records that were put, and wait to be sent together.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::{Key, Record, Result, Schema, Value};

/// About how many values make a batch. It keeps a statement within SQLite's 32,766 parameters.
const BATCH_VALUES: usize = 16_000;

/// At most one change for each key.
#[derive(Default)]
pub(crate) struct Changes {
    records: BTreeMap<Key, Record>,
    values: usize,
}

impl Changes {
    /// Adds a record, and says whether it is time to send them.
    pub fn put(&mut self, schema: &Schema, key: Key, record: Record) -> Result<bool> {
        let record = schema.fit(&key, record)?;
        self.values += 1 + record.iter().flatten().map(size).sum::<usize>();
        match self.records.entry(key) {
            Entry::Vacant(slot) => _ = slot.insert(record),
            Entry::Occupied(known) => merge(known.into_mut(), record),
        }
        Ok(self.values >= BATCH_VALUES)
    }

    pub fn take(&mut self) -> BTreeMap<Key, Record> {
        std::mem::take(self).records
    }
}

fn size(value: &Value) -> usize {
    match value {
        Value::Text(text) => 1 + text.len() / 64,
        Value::Bytes(bytes) => 1 + bytes.len() / 64,
        Value::List(items) => 1 + items.iter().map(size).sum::<usize>(),
        Value::Map(entries) => 1 + entries.values().map(size).sum::<usize>(),
        _ => 1,
    }
}

/// Sets the fields that `change` has a value for.
pub(crate) fn merge(record: &mut Record, change: Record) {
    record.iter_mut().zip(change).filter(|(_, new)| new.is_some()).for_each(|(slot, new)| *slot = new);
}

/// Just these fields of a record, with null for any that was never set.
pub(crate) fn project(record: &Record, fields: &[usize]) -> Record {
    let slot = |(at, slot): (usize, &Option<Value>)| fields.contains(&at).then(|| slot.clone().unwrap_or(Value::Null));
    record.iter().enumerate().map(slot).collect()
}
