//! Writing rows as documents. They go into a collection of their own, which is then renamed or merged.

use graphhost_graph::Cell;
use mongodb::bson::raw::CStr;
use mongodb::bson::{Bson, RawBsonRef, RawDocumentBuf, doc};

use super::{Server, wait};
use crate::network::RUNTIME;
use crate::table::Writing;
use crate::{Address, Error, Holds, Pending, Result, TableOutput, WriteMode};

const BATCH_BYTES: usize = 1 << 20;

pub(crate) fn exists(address: &Address) -> Result<bool> {
    address.allow(&["collection", "table", "key"], None)?;
    Server::connect(address)?.has(address.table()?)
}

/// A collection that is removed unless it has been renamed.
struct Staged {
    server: Server,
    name: String,
}

impl Drop for Staged {
    fn drop(&mut self) {
        _ = wait(async { Ok(self.server.collection(&self.name).drop().await?) });
    }
}

pub(crate) fn stage(writing: Writing) -> Result<Pending> {
    let TableOutput { address, mode, holds } = writing.output.clone();
    let staged =
        Staged { server: Server::connect(&address)?, name: format!("graphhost.staged.{:016x}", fastrand::u64(..)) };
    wait(async { Ok(staged.server.database.create_collection(&staged.name).await?) })?;
    fill(&staged, writing, holds == Holds::Vertices && address.param("key").is_none())?;
    Ok(Pending::new(address.clone(), move || {
        let (Staged { server, name }, target) = (&staged, address.table()?);
        let exists = server.has(target)?;
        mode.allows(exists)?;
        if exists && mode == WriteMode::Upsert {
            return merge(&staged, target, address.param("key"));
        }
        let [from, to] = [name, target].map(|collection| format!("{}.{collection}", address.path));
        let rename = doc! { "renameCollection": from, "to": to, "dropTarget": mode == WriteMode::Replace };
        wait(async { Ok(server.client.database("admin").run_command(rename).await.map(drop)?) })
    }))
}

/// One of the target's documents shows where its ids are, and of which type.
fn merge(Staged { server, name }: &Staged, target: &str, key: Option<&str>) -> Result<()> {
    let sample = wait(async { Ok(server.collection(target).find_one(doc! {}).await?) })?.unwrap_or_default();
    let mut stages = Vec::new();
    match (key, sample.get("id").map(Bson::to_string)) {
        (None, Some(id)) if Some(&id) != sample.get("_id").map(Bson::to_string).as_ref() => {
            return Err(Error::usage("its documents have an `_id` and another `id`; add &key=_id or &key=id"));
        }
        (None, None) if !sample.is_empty() => stages.push(doc! { "$unset": "id" }),
        (Some(key), _) if key != "_id" => stages.push(doc! { "$unset": "_id" }),
        _ => {}
    }
    let key = key.unwrap_or("_id");
    let kind = match sample.get(key) {
        Some(Bson::ObjectId(_)) => "objectId",
        Some(Bson::Int32(_) | Bson::Int64(_) | Bson::Double(_)) => "long",
        Some(Bson::String(_)) => "string",
        None => "",
        Some(_) => return Err(Error::usage("its ids are neither numbers, text nor ObjectIds")),
    };
    if !kind.is_empty() {
        // An id takes that type only if it is still spelled the same.
        let id = format!("${key}");
        let converted = doc! { "$convert": { "input": &id, "to": kind, "onError": &id } };
        let is_same = doc! { "$eq": [{ "$toString": &converted }, { "$toString": &id }] };
        stages.push(doc! { "$set": { key: { "$cond": [is_same, converted, id] } } });
    }
    // An id may be stored as another type of number, which must not be changed.
    let merged = doc! { "$replaceWith": { "$mergeObjects": ["$$ROOT", "$$new", { "_id": "$_id" }] } };
    stages.push(doc! { "$merge": { "into": target, "on": key, "whenMatched": [merged] } });
    wait(async { Ok(server.collection(name).aggregate(stages).await.map(drop)?) })
}

/// Each batch is made while the last is on its way.
fn fill(staged: &Staged, writing: Writing, is_id_key: bool) -> Result<()> {
    let collection = staged.server.database.collection::<RawDocumentBuf>(&staged.name);
    let names = is_id_key.then_some("_id").into_iter().chain(writing.headings());
    let names = names.map(<&CStr>::try_from).collect::<Result<Vec<_>, _>>()?;
    let (mut batch, mut bytes, mut sending) = (Vec::new(), 0, None);
    let mut send = |batch: Vec<RawDocumentBuf>| {
        let collection = collection.clone();
        let next =
            (!batch.is_empty()).then(|| RUNTIME.spawn(async move { collection.insert_many(batch).await.map(drop) }));
        let Some(last) = std::mem::replace(&mut sending, next) else { return Ok(()) };
        Ok::<_, Error>(RUNTIME.block_on(last).map_err(|error| Error::of_library(&error))??)
    };
    writing.each_row(|cells| {
        let mut document = RawDocumentBuf::new();
        for (name, cell) in names.iter().zip(cells[..usize::from(is_id_key)].iter().chain(cells)) {
            document.append(
                name,
                match *cell {
                    Cell::Empty => RawBsonRef::Null,
                    Cell::Integer(value) => RawBsonRef::Int64(value),
                    Cell::Float(value) => RawBsonRef::Double(value),
                    Cell::Boolean(value) => RawBsonRef::Boolean(value),
                    Cell::Text(text) => RawBsonRef::String(text),
                },
            );
        }
        bytes += document.as_bytes().len();
        batch.push(document);
        if bytes >= BATCH_BYTES {
            bytes = 0;
            send(std::mem::take(&mut batch))?;
        }
        Ok(())
    })?;
    send(batch)?;
    send(Vec::new())
}
