//! A row for each record. All changes between two flushes are one transaction.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::{Arc, Mutex};

use graphhost_graph::lock;

use super::{Link, Snapshot, listed, quoted};
use crate::changes::Changes;
use crate::gora::Mapping;
use crate::store::split_ranks;
use crate::{Address, DataStore, Error, Key, KeyKind, KeyRange, Record, Result, Schema, Type, Value, Visit};

pub(crate) fn records<L: Link>(address: Address, schema: Schema, mapping: Mapping) -> Result<Arc<dyn DataStore>> {
    let table = address.table().unwrap_or(&mapping.table).to_owned();
    let key = mapping.key_column.ok_or_else(|| Error::usage("the mapping has no primarykey"))?;
    let columns = mapping.fields.into_iter().map(|placed| placed.column).collect();
    let layout =
        Layout { table: L::table_name(&address, &table), address: address.with("table", &table), schema, key, columns };
    let session = Session {
        link: L::connect(&layout.address)?,
        is_writing: false,
        has_failed: false,
        changes: Changes::default(),
    };
    Ok(Arc::new(Store { layout: Arc::new(layout), access: Access::Live(Mutex::new(session)) }))
}

struct Layout {
    address: Address,
    schema: Schema,
    /// As in SQL.
    table: String,
    key: String,
    /// That of each field. It may be the key's.
    columns: Vec<String>,
}

struct Store<L: Link> {
    layout: Arc<Layout>,
    access: Access<L>,
}

enum Access<L: Link> {
    Live(Mutex<Session<L>>),
    Frozen(Snapshot<L>),
}

struct Session<L> {
    link: L,
    is_writing: bool,
    /// Whether changes have been lost since the last flush.
    has_failed: bool,
    changes: Changes,
}

impl<L: Link> Store<L> {
    fn read<T>(&self, work: impl FnOnce(&mut L) -> Result<T>) -> Result<T> {
        match &self.access {
            Access::Live(session) => work(&mut lock(session).link),
            Access::Frozen(snapshot) => snapshot.with_link(work),
        }
    }

    fn session(&self) -> Result<std::sync::MutexGuard<'_, Session<L>>> {
        let Access::Live(session) = &self.access else { return Err(Error::usage("a snapshot cannot be changed")) };
        Ok(lock(session))
    }

    /// Sends the records that wait, and then does the work, in the transaction. A failure takes all of that back.
    fn write<T>(&self, work: impl FnOnce(&mut L) -> Result<T>) -> Result<T> {
        let Session { link, is_writing, has_failed, changes } = &mut *self.session()?;
        let begun = if std::mem::replace(is_writing, true) { Ok(0) } else { link.execute(L::BEGIN, &[]) };
        begun.and_then(|_| self.layout.send(link, changes.take())).and_then(|()| work(link)).inspect_err(|_| {
            (*is_writing, *has_failed) = (false, true);
            _ = link.execute("ROLLBACK", &[]);
        })
    }
}

impl Layout {
    /// The key as it is to be ordered.
    fn ordered_key<L: Link>(&self) -> String {
        if self.schema.key == KeyKind::Text { L::as_bytes(&quoted(&self.key)) } else { quoted(&self.key) }
    }

    /// The `FROM` and `WHERE` of a range, with their parameters.
    fn rows_in<L: Link>(&self, range: &KeyRange) -> Result<(String, Vec<Value>)> {
        let (mut sql, mut params) = (format!("FROM {} WHERE true", self.table), Vec::new());
        let (key, tests) = match (range.single(), &range.end) {
            // The table's index serves this, whichever way it orders text.
            (Some(key), _) => (quoted(&self.key), [("=", Some(key)), ("", None)]),
            (None, end) => {
                let end = match end {
                    Bound::Included(key) => ("<=", Some(key)),
                    Bound::Excluded(key) => ("<", Some(key)),
                    Bound::Unbounded => ("", None),
                };
                (self.ordered_key::<L>(), [(">=", range.start.as_ref()), end])
            }
        };
        for (test, bound) in tests.into_iter().filter_map(|(test, bound)| Some((test, bound?))) {
            sql += &format!(" AND {key} {test} {}", L::bind(bound.clone().into(), &mut params)?);
        }
        Ok((sql, params))
    }

    /// One statement for all records that set the same fields.
    fn send<L: Link>(&self, link: &mut L, records: BTreeMap<Key, Record>) -> Result<()> {
        let mut statements = BTreeMap::<Vec<&String>, (Vec<String>, Vec<Value>)>::new();
        for (key, record) in records {
            let set = self.columns.iter().zip(record).filter_map(|(column, value)| Some((column, value?)));
            let (columns, values): (Vec<_>, Vec<_>) = set.filter(|(column, _)| **column != self.key).unzip();
            let (rows, params) = statements.entry(columns).or_default();
            let values = [key.clone().into()].into_iter().chain(values).map(|value| L::bind(value, params));
            let values = values
                .collect::<Result<Vec<_>>>()
                .map_err(|error| Error::usage(format!("{}: {error}", key.label())))?;
            rows.push(format!("({})", values.join(",")));
        }
        statements.into_iter().try_for_each(|(columns, (rows, params))| {
            let set = Vec::from_iter(columns.iter().map(|name| format!("{0} = excluded.{0}", quoted(name)))).join(", ");
            let action = if set.is_empty() { "NOTHING".into() } else { format!("UPDATE SET {set}") };
            let (table, key, all) = (&self.table, quoted(&self.key), listed([&self.key].into_iter().chain(columns)));
            let sql = format!("INSERT INTO {table} ({all}) VALUES {} ON CONFLICT ({key}) DO {action}", rows.join(","));
            link.execute(&sql, &params).map(drop)
        })
    }
}

impl<L: Link> DataStore for Store<L> {
    fn schema(&self) -> &Schema {
        &self.layout.schema
    }

    fn name(&self) -> String {
        self.layout.address.to_string()
    }

    fn address(&self) -> Option<&Address> {
        Some(&self.layout.address)
    }

    fn schema_exists(&self) -> Result<bool> {
        Ok(!self.read(|link| link.columns(&self.layout.table))?.is_empty())
    }

    fn create_schema(&self) -> Result<()> {
        let Layout { schema, table, key, columns, .. } = &*self.layout;
        let key_type = L::column_type(if schema.key == KeyKind::Text { &Type::Text } else { &Type::Long });
        let mut sql = format!("CREATE TABLE IF NOT EXISTS {table} ({} {key_type} NOT NULL PRIMARY KEY", quoted(key));
        for (column, field) in columns.iter().zip(&schema.fields) {
            let column = Some(column).filter(|&column| column != key);
            sql.extend(column.map(|column| format!(", {} {}", quoted(column), L::column_type(&field.kind))));
        }
        self.write(|link| link.execute(&(sql + ")"), &[])).map(drop)
    }

    fn delete_schema(&self) -> Result<()> {
        self.write(|link| link.execute(&format!("DROP TABLE IF EXISTS {}", self.layout.table), &[])).map(drop)
    }

    fn truncate_schema(&self) -> Result<()> {
        self.create_schema()?;
        self.write(|link| link.execute(&format!("DELETE FROM {}", self.layout.table), &[])).map(drop)
    }

    fn put(&self, key: Key, record: Record) -> Result<()> {
        let is_due = self.session()?.changes.put(self.schema(), key, record)?;
        if is_due { self.write(|_| Ok(())) } else { Ok(()) }
    }

    fn delete(&self, key: &Key) -> Result<bool> {
        let (rows, params) = self.layout.rows_in::<L>(&KeyRange::only(key))?;
        Ok(self.write(|link| link.execute(&format!("DELETE {rows}"), &params))? > 0)
    }

    fn scan(&self, range: &KeyRange, fields: &[usize], visit: Visit) -> Result<()> {
        let Layout { schema, key, columns, .. } = &*self.layout;
        let (rows, params) = self.layout.rows_in::<L>(range)?;
        let chosen = fields.iter().map(|&field| quoted(&columns[field]));
        let sql = format!("SELECT {} {rows}", Vec::from_iter([quoted(key)].into_iter().chain(chosen)).join(", "));
        self.read(|link| {
            link.query(&sql, &params, &mut |row| {
                let mut row = row.into_iter();
                let key = schema.key.key(row.next().unwrap_or(Value::Null))?;
                let record = schema.found(&key, fields, row)?;
                visit(key, record)
            })
        })
    }

    fn flush(&self) -> Result<()> {
        self.write(|_| Ok(()))?;
        let Session { link, is_writing, has_failed, .. } = &mut *self.session()?;
        *is_writing = false;
        if std::mem::take(has_failed) {
            link.execute("ROLLBACK", &[])?;
            return Err(Error::failed("a change failed, so none since the last flush is kept"));
        }
        link.execute("COMMIT", &[]).map(drop).inspect_err(|_| _ = link.execute("ROLLBACK", &[]))
    }

    fn split_keys(&self, range: &KeyRange, parts: usize) -> Result<Vec<Key>> {
        // Text is compared by bytes, which no usual index serves: each part would scan the whole table.
        if self.schema().key == KeyKind::Text && !L::ORDERS_TEXT_BY_BYTES {
            return Ok(Vec::new());
        }
        let ((rows, params), key) = (self.layout.rows_in::<L>(range)?, self.layout.ordered_key::<L>());
        self.read(|link| {
            let (count, mut keys) = (link.integer(&format!("SELECT count(*) {rows}"), &params)?, Vec::new());
            for rank in split_ranks(count.unwrap_or(0) as u64, parts) {
                keys.extend(
                    link.values(&format!("SELECT {key} {rows} ORDER BY {key} LIMIT 1 OFFSET {rank}"), &params)?,
                );
            }
            keys.into_iter().map(|value| self.schema().key.key(value)).collect()
        })
    }

    fn snapshot(&self) -> Result<Option<Arc<dyn DataStore>>> {
        let access = Access::Frozen(Snapshot::<L>::begin(&self.layout.address)?);
        Ok(Some(Arc::new(Self { layout: self.layout.clone(), access })))
    }
}
