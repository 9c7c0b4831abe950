//! A document for each record, with its key in `_id`.

use std::ops::Bound;
use std::sync::{Arc, Mutex};

use graphhost_graph::lock;
use mongodb::bson::{Bson, Document, doc, serialize_to_document};
use mongodb::options::{Collation, FindOptions};

use super::documents::{at_path, bson, projection, value};
use super::{Server, wait};
use crate::changes::Changes;
use crate::gora::{Mapping, Placed};
use crate::store::split_ranks;
use crate::{Address, DataStore, Error, Key, KeyKind, KeyRange, Record, Result, Schema, Value, Visit};

pub(crate) fn records(address: Address, schema: Schema, mapping: Mapping) -> Result<Arc<dyn DataStore>> {
    address.allow(&["collection", "table", "snapshot"], None)?;
    let collection = address.table().unwrap_or(&mapping.table).to_owned();
    let (server, address) = (Server::connect(&address)?, address.with("collection", &collection));
    Ok(Arc::new(Store { server, address, collection, schema, places: mapping.fields, changes: Arc::default() }))
}

#[derive(Clone)]
struct Store {
    server: Server,
    address: Address,
    collection: String,
    schema: Schema,
    places: Vec<Placed>,
    changes: Arc<Mutex<Changes>>,
}

impl Store {
    fn id(&self, key: &Key) -> Bson {
        let is_object_id = self.places.iter().any(|placed| placed.column == "_id" && placed.kind == "objectid");
        bson(key.clone().into(), if is_object_id { "objectid" } else { "" })
    }

    fn key(&self, id: Value) -> Result<Key> {
        match (self.schema.key, &id) {
            (KeyKind::Integer, Value::Integer(_)) | (KeyKind::Text, Value::Text(_)) => self.schema.key.key(id),
            _ => Err(Error::usage(format!("the _id {} is not of the mapping's keyClass", id.shown()))),
        }
    }

    fn filter(&self, range: &KeyRange) -> Document {
        let end = match &range.end {
            Bound::Included(key) => Some(("$lte", key)),
            Bound::Excluded(key) => Some(("$lt", key)),
            Bound::Unbounded => None,
        };
        let bounds = range.start.iter().map(|key| ("$gte", key)).chain(end);
        let bounds = Document::from_iter(bounds.map(|(test, key)| (test.to_owned(), self.id(key))));
        if bounds.is_empty() {
            bounds
        } else {
            doc! { "_id": bounds }
        }
    }

    /// A range would pass over ids of another type in silence. Types are ordered too, so the two ends show any.
    fn check_keys(&self) -> Result<()> {
        [1, -1].into_iter().try_for_each(|order| {
            let options = FindOptions::builder().sort(doc! { "_id": order }).limit(1).projection(doc! { "_id": 1 });
            self.server.find(&self.collection, doc! {}, options.build(), |found| {
                found.get("_id")?.map(|id| self.key(value(id, None)?)).transpose().map(|_| true)
            })
        })
    }

    /// Sends the records that wait, as one command.
    fn send(&self, changes: &mut Changes) -> Result<()> {
        let (keys, updates): (Vec<_>, Vec<_>) =
            changes.take().into_iter().map(|(key, record)| (key.clone(), self.update(&key, record))).unzip();
        if updates.is_empty() {
            return Ok(());
        }
        let mut command = doc! { "update": &self.collection, "updates": updates };
        let concern = self.server.client.write_concern().map(serialize_to_document).transpose()?;
        command.extend(concern.map(|concern| ("writeConcern".to_owned(), concern.into())));
        let answer = wait(async { Ok(self.server.database.run_command(command).await?) })?;
        let message = |error: &Document| error.get_str("errmsg").unwrap_or("the write failed").to_owned();
        if let Some(error) = answer.get_array("writeErrors").ok().and_then(|errors| errors.first()?.as_document()) {
            let key = error.get_i32("index").ok().and_then(|index| keys.get(index as usize));
            return Err(Error::usage(format!("{}: {}", key.map_or("a record".into(), Key::label), message(error))));
        }
        answer.get_document("writeConcernError").map_or(Ok(()), |error| Err(Error::failed(message(error))))
    }

    fn update(&self, key: &Key, record: Record) -> Document {
        let (mut set, mut unset) = (Document::new(), Document::new());
        for (placed, value) in self.places.iter().zip(record).filter_map(|(placed, value)| Some((placed, value?))) {
            match value {
                _ if placed.column == "_id" => None,
                Value::Null => unset.insert(&placed.column, 1),
                value => set.insert(&placed.column, bson(value, &placed.kind)),
            };
        }
        let operators = [("$set", set), ("$unset", unset), ("$setOnInsert", doc! { "_id": self.id(key) })];
        let operators = operators.into_iter().filter(|(_, fields)| !fields.is_empty());
        let change = Document::from_iter(operators.map(|(name, fields)| (name.to_owned(), fields.into())));
        doc! { "q": { "_id": self.id(key) }, "u": change, "upsert": true }
    }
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
        self.server.has(&self.collection)
    }

    fn create_schema(&self) -> Result<()> {
        if self.schema_exists()? {
            return Ok(());
        }
        wait(async { Ok(self.server.database.create_collection(&self.collection).await?) })
    }

    fn delete_schema(&self) -> Result<()> {
        lock(&self.changes).take();
        wait(async { Ok(self.server.collection(&self.collection).drop().await?) })
    }

    fn truncate_schema(&self) -> Result<()> {
        lock(&self.changes).take();
        self.create_schema()?;
        wait(async { Ok(self.server.collection(&self.collection).delete_many(doc! {}).await.map(drop)?) })
    }

    fn put(&self, key: Key, record: Record) -> Result<()> {
        let changes = &mut *lock(&self.changes);
        if changes.put(&self.schema, key, record)? { self.send(changes) } else { Ok(()) }
    }

    fn delete(&self, key: &Key) -> Result<bool> {
        self.flush()?;
        let collection = self.server.collection(&self.collection);
        Ok(wait(async { Ok(collection.delete_one(doc! { "_id": self.id(key) }).await?) })?.deleted_count > 0)
    }

    fn scan(&self, range: &KeyRange, fields: &[usize], visit: Visit) -> Result<()> {
        if range.single().is_none() {
            self.check_keys()?;
        }
        let paths = fields.iter().map(|&field| self.places[field].column.as_str());
        let by_bytes = range.single().is_none().then(|| Collation::builder().locale("simple").build());
        let options = FindOptions::builder().projection(projection(paths.chain(["_id"]))).collation(by_bytes).build();
        self.server.find(&self.collection, self.filter(range), options, |document| {
            let read = |path: &str, kind| match at_path(document, path)? {
                Some(found) => value(found, kind),
                None => Ok(Value::Null),
            };
            let key = self.key(read("_id", None)?)?;
            let field = |&at: &usize| read(&self.places[at].column, Some(&self.schema.fields[at].kind));
            let record = self.schema.found(&key, fields, fields.iter().map(field).collect::<Result<Vec<_>>>()?)?;
            visit(key, record)
        })
    }

    fn flush(&self) -> Result<()> {
        self.send(&mut lock(&self.changes))
    }

    fn split_keys(&self, range: &KeyRange, parts: usize) -> Result<Vec<Key>> {
        let collection = self.server.collection(&self.collection);
        let count = wait(async { Ok(collection.count_documents(self.filter(range)).await?) })?;
        let ids = split_ranks(count, parts)
            .filter_map(|rank| self.server.id_at(&self.collection, self.filter(range), 1, rank).transpose());
        let key = |id: Bson| self.key(value(mongodb::bson::RawBson::try_from(id)?.as_raw_bson_ref(), None)?);
        ids.map(|id| key(id?)).collect()
    }

    fn snapshot(&self) -> Result<Option<Arc<dyn DataStore>>> {
        let server = self.server.clone().at_this_moment(&self.address)?;
        Ok(server.moment.map(|_| Arc::new(Self { server, ..self.clone() }) as _))
    }
}
