//! Records in this process's memory.

use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};
use std::sync::Mutex;

use graphhost_graph::lock;

use crate::changes::{merge, project};
use crate::store::split_ranks;
use crate::{DataStore, Key, KeyRange, Record, Result, Schema, Visit};

type Table = BTreeMap<Key, Record>;

/// A store that lasts as long as it is held.
pub struct MemoryStore {
    schema: Schema,
    table: Mutex<Option<Table>>,
}

impl MemoryStore {
    /// One with no records.
    pub fn new(schema: Schema) -> Self {
        Self { schema, table: Mutex::default() }
    }
}

fn within<'a>(table: &'a Option<Table>, range: &'a KeyRange) -> impl Iterator<Item = (&'a Key, &'a Record)> {
    // A map panics on a range that ends before it starts.
    let onwards = table.iter().flat_map(|table| table.range((range.start_bound(), Bound::Unbounded)));
    onwards.take_while(|(key, _)| range.contains(key))
}

impl DataStore for MemoryStore {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn name(&self) -> String {
        format!("{} in memory", self.schema.name)
    }

    fn schema_exists(&self) -> Result<bool> {
        Ok(lock(&self.table).is_some())
    }

    fn create_schema(&self) -> Result<()> {
        lock(&self.table).get_or_insert_default();
        Ok(())
    }

    fn delete_schema(&self) -> Result<()> {
        lock(&self.table).take();
        Ok(())
    }

    fn put(&self, key: Key, record: Record) -> Result<()> {
        let record = self.schema.fit(&key, record)?;
        merge(lock(&self.table).get_or_insert_default().entry(key).or_insert_with(|| vec![None; record.len()]), record);
        Ok(())
    }

    fn delete(&self, key: &Key) -> Result<bool> {
        Ok(lock(&self.table).as_mut().and_then(|table| table.remove(key)).is_some())
    }

    fn scan(&self, range: &KeyRange, fields: &[usize], visit: Visit) -> Result<()> {
        for (key, record) in within(&lock(&self.table), range) {
            if !visit(key.clone(), project(record, fields))? {
                break;
            }
        }
        Ok(())
    }

    fn flush(&self) -> Result<()> {
        Ok(())
    }

    fn split_keys(&self, range: &KeyRange, parts: usize) -> Result<Vec<Key>> {
        let table = lock(&self.table);
        let keys = Vec::from_iter(within(&table, range).map(|(key, _)| key));
        Ok(split_ranks(keys.len() as u64, parts).map(|rank| keys[rank as usize].clone()).collect())
    }
}
