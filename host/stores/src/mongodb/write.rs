//! Writing rows as documents. They go into a collection of their own, which is then renamed or merged.

use graphhost_graph::Cell;
use mongodb::bson::raw::CStr;
use mongodb::bson::{RawBsonRef, RawDocumentBuf, doc};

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
    let key = address.param("key").unwrap_or("_id").to_owned();
    fill(&staged, writing, holds == Holds::Vertices && address.param("key").is_none())?;
    Ok(Pending::new(address.clone(), move || {
        let (Staged { server, name }, target) = (&staged, address.table()?);
        let exists = server.has(target)?;
        mode.allows(exists)?;
        wait(async {
            if exists && mode == WriteMode::Upsert {
                let own_ids = (key != "_id").then(|| doc! { "$unset": "_id" });
                // An id may be stored as another type of number, which must not be changed.
                let merged = [doc! { "$replaceWith": { "$mergeObjects": ["$$ROOT", "$$new", { "_id": "$_id" }] } }];
                let merge = doc! { "$merge": { "into": target, "on": key, "whenMatched": merged.to_vec() } };
                server.collection(name).aggregate(own_ids.into_iter().chain([merge])).await?;
            } else {
                let [from, to] = [name, target].map(|collection| format!("{}.{collection}", address.path));
                let rename = doc! { "renameCollection": from, "to": to, "dropTarget": mode == WriteMode::Replace };
                server.client.database("admin").run_command(rename).await?;
            }
            Ok(())
        })
    }))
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
