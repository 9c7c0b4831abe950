//! The trait that every back end implements.

use std::fmt;
use std::sync::Arc;

use crate::{Address, Key, KeyRange, Query, Record, Result, Schema};

/// Is given each record, and says whether it wants more. It must not call the store.
pub type Visit<'a> = &'a mut dyn FnMut(Key, Record) -> Result<bool>;

/// Records of one schema, by key. Threads may share a store, and dropping it closes it.
///
/// No change is promised to be seen, or kept, before [`flush`](Self::flush). Records come in no promised order.
/// [`conformance::check`](crate::conformance::check) tests all that is said here.
pub trait DataStore: Send + Sync {
    /// What its records are.
    fn schema(&self) -> &Schema;

    /// What messages call it. It must hold no password.
    fn name(&self) -> String;

    /// Whether its table, or whatever holds its records, is there.
    fn schema_exists(&self) -> Result<bool>;

    /// Makes that, unless it is there. A store that has no empty tables need not.
    fn create_schema(&self) -> Result<()>;

    /// Removes that with all its records, if it is there.
    fn delete_schema(&self) -> Result<()>;

    /// Sets the fields that `record` has a value for, and leaves the others, which in a new record are null.
    fn put(&self, key: Key, record: Record) -> Result<()>;

    /// Removes a record, and says whether there was one.
    fn delete(&self, key: &Key) -> Result<bool>;

    /// Visits every record in a range, with a value in just these fields, whose positions ascend.
    fn scan(&self, range: &KeyRange, fields: &[usize], visit: Visit) -> Result<()>;

    /// Makes every change so far visible and lasting.
    fn flush(&self) -> Result<()>;

    /// Its table's URL, if it has one, by which a job knows that an output is also an input.
    fn address(&self) -> Option<&Address> {
        None
    }

    /// Keys that divide a range into about so many even parts. With none, it is read in one.
    fn split_keys(&self, _range: &KeyRange, _parts: usize) -> Result<Vec<Key>> {
        Ok(Vec::new())
    }

    /// A store to read from in which nothing changes, if the back end can give one.
    fn snapshot(&self) -> Result<Option<Arc<dyn DataStore>>> {
        Ok(None)
    }

    /// Removes all records.
    fn truncate_schema(&self) -> Result<()> {
        self.delete_schema()?;
        self.create_schema()
    }

    /// The record of a key, with these fields or with all.
    fn get(&self, key: &Key, fields: Option<&[&str]>) -> Result<Option<Record>> {
        let (fields, mut found) = (fields.map(|fields| fields.iter().map(|&field| field.into()).collect()), None);
        self.execute(&Query { range: KeyRange::only(key), fields, ..Query::default() }, &mut |_, record| {
            found = Some(record);
            Ok(false)
        })?;
        Ok(found)
    }

    /// Whether a key has a record.
    fn exists(&self, key: &Key) -> Result<bool> {
        Ok(self.get(key, Some(&[]))?.is_some())
    }

    /// Visits the records of a query. Its range and its fields go to [`scan`](Self::scan).
    fn execute(&self, query: &Query, visit: Visit) -> Result<()> {
        let schema = self.schema();
        let wanted = match &query.fields {
            Some(names) => names.iter().map(|name| schema.position(name)).collect::<Result<_>>()?,
            None => Vec::from_iter(0..schema.fields.len()),
        };
        let tested = query.filter.as_ref().map(|filter| filter.fields(schema)).transpose()?.unwrap_or_default();
        let fetched = Vec::from_iter((0..schema.fields.len()).filter(|at| wanted.contains(at) || tested.contains(at)));
        let mut left = query.limit.unwrap_or(usize::MAX);
        if left == 0 {
            return Ok(());
        }
        self.scan(&query.range, &fetched, &mut |key, mut record| {
            if query.filter.as_ref().is_some_and(|filter| !filter.passes(schema, &record)) {
                return Ok(true);
            }
            tested.iter().filter(|field| !wanted.contains(field)).for_each(|&field| record[field] = None);
            left -= 1;
            Ok(visit(key, record)? && left > 0)
        })
    }

    /// Removes the records of a query, whole, and counts them.
    fn delete_by_query(&self, query: &Query) -> Result<usize> {
        let mut keys = Vec::new();
        self.execute(&Query { fields: Some(Vec::new()), ..query.clone() }, &mut |key, _| {
            keys.push(key);
            Ok(true)
        })?;
        keys.iter().map(|key| self.delete(key).map(usize::from)).sum()
    }

    /// Up to so many queries, which share no record and together give just those of this one.
    fn partitions(&self, query: &Query, parts: usize) -> Result<Vec<Query>> {
        let keys = if query.limit.is_none() && parts > 1 { self.split_keys(&query.range, parts)? } else { Vec::new() };
        Ok(query.range.split(keys).into_iter().map(|range| Query { range, ..query.clone() }).collect())
    }
}

impl fmt::Debug for dyn DataStore {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name())
    }
}

/// The ranks at which so many even parts of `count` things start, but for the first.
pub(crate) fn split_ranks(count: u64, parts: usize) -> impl Iterator<Item = u64> {
    (1..parts as u64).map(move |part| count * part / parts as u64).filter(|&rank| rank > 0)
}
