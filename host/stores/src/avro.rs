//! Records in an Avro file, which is written anew by each flush that has changes.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::ops::RangeBounds;
use std::path::PathBuf;
use std::sync::Mutex;

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::types::Value as Avro;
use apache_avro::writer::datum::GenericDatumWriter;
use apache_avro::{Codec, Reader, Writer};
use graphhost_formats::shown;
use graphhost_graph::lock;

use crate::changes::{merge, project};
use crate::graph::shapes_graph;
use crate::{DataStore, Error, Field, Key, KeyRange, Record, Result, Schema, Value, Visit};

/// A store in one file. Such a file has no keys, so one field holds each record's: `edgeId`, `vertexId`, `id` or else
/// the first. Every query reads the file from its start.
pub struct AvroStore {
    path: PathBuf,
    schema: Schema,
    key_field: usize,
    is_container: bool,
    edits: Mutex<Edits>,
}

#[derive(Default)]
struct Edits {
    /// Whether the file is to exist, if that has been said or anything has changed.
    exists: Option<bool>,
    ignores_file: bool,
    deleted: HashSet<Key>,
    put: BTreeMap<Key, Record>,
}

impl AvroStore {
    /// A container file, which has a header and blocks.
    pub fn new(path: impl Into<PathBuf>, schema: Schema) -> Self {
        Self {
            path: path.into(),
            key_field: Self::key_field(&schema),
            schema,
            is_container: true,
            edits: Mutex::default(),
        }
    }

    /// A file of bare records, one after another.
    pub fn bare(path: impl Into<PathBuf>, schema: Schema) -> Self {
        Self { is_container: false, ..Self::new(path, schema) }
    }

    pub(crate) fn key_field(schema: &Schema) -> usize {
        ["edgeId", "vertexId", "id"].iter().find_map(|name| schema.position(name).ok()).unwrap_or(0)
    }

    fn read_file(&self, visit: Visit) -> Result<()> {
        let mut file = BufReader::new(File::open(&self.path)?);
        let mut give = |avro: Avro| {
            let Value::Map(mut values) = from_avro(avro)? else { return Err(Error::usage("holds no records")) };
            let record = Vec::from_iter(self.schema.fields.iter().map(|field| values.remove(&field.name)));
            let key = self.schema.key.key(record.get(self.key_field).cloned().flatten().unwrap_or(Value::Null))?;
            let record = self.schema.fit(&key, record)?;
            visit(key, record)
        };
        if self.is_container {
            let mut records = Reader::new(file)?;
            let stored = field_names(records.writer_schema());
            let is_needed = |field: &&Field| shapes_graph(field) || !(field.is_nullable || field.has_default);
            if let Some(field) = self.schema.fields.iter().filter(is_needed).find(|field| !stored.contains(&field.name))
            {
                return Err(Error::usage(format!("its records have no field {}", shown(&field.name))));
            }
            while let Some(record) = records.next()
                && give(record?)?
            {}
        } else {
            let reader = GenericDatumReader::builder(&self.schema.avro).build()?;
            while !file.fill_buf()?.is_empty() && give(reader.read_value(&mut file)?)? {}
        }
        Ok(())
    }

    /// Visits the file's records as the edits leave them, and then the new ones.
    fn each(&self, edits: &Edits, visit: Visit) -> Result<()> {
        let (mut changed, mut wants_more) = (HashSet::new(), true);
        if !edits.ignores_file && self.path.exists() {
            self.read_file(&mut |key, mut record| {
                if edits.deleted.contains(&key) {
                    return Ok(true);
                } else if let Some((key, change)) = edits.put.get_key_value(&key) {
                    merge(&mut record, change.clone());
                    changed.insert(key);
                }
                wants_more = visit(key, record)?;
                Ok(wants_more)
            })?;
        }
        let mut new = edits.put.iter().filter(|(key, _)| !changed.contains(key));
        while wants_more && let Some((key, record)) = new.next() {
            wants_more = visit(key.clone(), record.clone())?;
        }
        Ok(())
    }

    fn write_file(&self, edits: &Edits, file: &File) -> Result<()> {
        if self.is_container && !edits.ignores_file && self.path.exists() {
            let stored = field_names(Reader::new(File::open(&self.path)?)?.writer_schema());
            if let Some(name) = stored.iter().find(|name| self.schema.position(name).is_err()) {
                return Err(Error::usage(format!(
                    "its records would lose field {}, which the schema lacks",
                    shown(name)
                )));
            }
        }
        let (mut out, schema) = (BufWriter::new(file), &self.schema.avro);
        let each = |append: &mut dyn FnMut(Avro) -> Result<usize, apache_avro::Error>| {
            self.each(edits, &mut |key, record| {
                let named = self.schema.fields.iter().zip(record);
                let values = named.filter_map(|(field, value)| {
                    let unset = || match field.is_nullable {
                        true => Some(Value::Null),
                        false => (!field.has_default).then(|| field.kind.zero()),
                    };
                    Some((field.name.clone(), to_avro(value.or_else(unset)?)))
                });
                let appended = Avro::Record(values.collect()).resolve(schema).and_then(&mut *append);
                appended.map(|_| true).map_err(|error| Error::usage(format!("{}: {error}", key.label())))
            })
        };
        if self.is_container {
            let mut writer = Writer::with_codec(schema, &mut out, Codec::Snappy)?;
            each(&mut |record| writer.unvalidated_append_value(record))?;
            writer.into_inner()?;
        } else {
            let writer = GenericDatumWriter::builder(schema).build()?;
            each(&mut |record| writer.write_value(&mut out, record))?;
        }
        out.flush()?;
        Ok(file.sync_data()?)
    }
}

impl DataStore for AvroStore {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn name(&self) -> String {
        self.path.display().to_string()
    }

    fn schema_exists(&self) -> Result<bool> {
        Ok(lock(&self.edits).exists.unwrap_or_else(|| self.path.exists()))
    }

    fn create_schema(&self) -> Result<()> {
        lock(&self.edits).exists = Some(true);
        Ok(())
    }

    fn delete_schema(&self) -> Result<()> {
        *lock(&self.edits) = Edits { exists: Some(false), ignores_file: true, ..Edits::default() };
        Ok(())
    }

    fn put(&self, key: Key, mut record: Record) -> Result<()> {
        record.iter_mut().skip(self.key_field).take(1).for_each(|slot| *slot = Some(key.clone().into()));
        let (record, edits) = (self.schema.fit(&key, record)?, &mut *lock(&self.edits));
        merge(edits.put.entry(key).or_insert_with(|| vec![None; record.len()]), record);
        edits.exists = Some(true);
        Ok(())
    }

    fn delete(&self, key: &Key) -> Result<bool> {
        let (existed, edits) = (self.exists(key)?, &mut *lock(&self.edits));
        if existed {
            edits.put.remove(key);
            edits.deleted.insert(key.clone());
            edits.exists = Some(true);
        }
        Ok(existed)
    }

    fn scan(&self, range: &KeyRange, fields: &[usize], visit: Visit) -> Result<()> {
        self.each(&lock(&self.edits), &mut |key, record| match range.contains(&key) {
            true => visit(key, project(&record, fields)),
            false => Ok(true),
        })
    }

    fn flush(&self) -> Result<()> {
        let mut held = lock(&self.edits);
        let edits = std::mem::take(&mut *held);
        match edits.exists {
            Some(false) if self.path.exists() => fs::remove_file(&self.path)?,
            Some(false) | None => {}
            Some(true) => {
                let target = self.path.canonicalize().or_else(|_| std::path::absolute(&self.path))?;
                let mut beside = tempfile::Builder::new();
                let file = beside
                    .prefix(".graphhost-")
                    .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
                target.metadata().iter().try_for_each(|old| file.as_file().set_permissions(old.permissions()))?;
                self.write_file(&edits, file.as_file())?;
                file.persist(&target).map_err(|failure| failure.error)?;
            }
        }
        Ok(())
    }
}

fn field_names(schema: &apache_avro::Schema) -> Vec<String> {
    let apache_avro::Schema::Record(record) = schema else { return Vec::new() };
    record.fields.iter().map(|field| field.name.clone()).collect()
}

fn from_avro(avro: Avro) -> Result<Value> {
    let entry = |(name, value)| Ok((name, from_avro(value)?));
    Ok(match avro {
        Avro::Union(_, value) => from_avro(*value)?,
        Avro::Float(value) => Value::Float(value.into()),
        Avro::Double(value) => Value::Float(value),
        Avro::Bytes(bytes) | Avro::Fixed(_, bytes) => Value::Bytes(bytes),
        Avro::Array(items) => Value::List(items.into_iter().map(from_avro).collect::<Result<_>>()?),
        Avro::Map(entries) => Value::Map(entries.into_iter().map(entry).collect::<Result<_>>()?),
        Avro::Record(fields) => Value::Map(fields.into_iter().map(entry).collect::<Result<_>>()?),
        other => serde_json::Value::try_from(other)?.into(),
    })
}

fn to_avro(value: Value) -> Avro {
    match value {
        Value::Null => Avro::Null,
        Value::Boolean(value) => Avro::Boolean(value),
        Value::Integer(value) => Avro::Long(value),
        Value::Float(value) => Avro::Double(value),
        Value::Text(text) => Avro::String(text),
        Value::Bytes(bytes) => Avro::Bytes(bytes),
        Value::List(items) => Avro::Array(items.into_iter().map(to_avro).collect()),
        Value::Map(entries) => Avro::Map(entries.into_iter().map(|(name, value)| (name, to_avro(value))).collect()),
    }
}

impl From<apache_avro::Error> for Error {
    fn from(error: apache_avro::Error) -> Self {
        Self::usage(format!("is not valid Avro: {error}"))
    }
}
