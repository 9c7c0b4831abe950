//! Reading documents as rows, a large collection by ranges of `_id`.

use std::sync::Arc;

use futures_util::TryStreamExt;
use graphhost_formats::{Heading, InputError, Row, Rows, TakeRow, recycled};
use graphhost_graph::Cell;
use mongodb::bson::{Bson, Document, RawBsonRef, RawDocument, doc};
use mongodb::options::FindOptions;

use super::documents::{at_path, cell, projection, value};
use super::{Server, wait};
use crate::table::{Fields, SAMPLE_ROWS, parallel_parts};
use crate::{Address, Error, Holds, Result};

const LEAST_PART_DOCUMENTS: u64 = 50_000;
/// A range is read through the index, which takes the server longer for each document than a plain scan.
const LEAST_PARTS: usize = 4;
/// The random documents from which the end of each part is estimated.
const SAMPLES_PER_PART: usize = 32;
/// Keeps the batches that are under way small. The server also ends one at 16 MiB.
const BATCH_DOCUMENTS: u32 = 32_768;

pub(crate) fn rows(server: Arc<Server>, address: &Address, holds: Holds) -> Result<Box<dyn Rows>> {
    address.allow(&["collection", "table", "fields", "snapshot"], None)?;
    let (collection, mut fields, mut has_own_ids) = (address.table()?, Fields::default(), false);
    if !server.has(collection)? {
        return Err(Error::usage("there is no such collection"));
    }
    let mut id = None;
    // Any field of a vertex may be carried, so none may be missed.
    let limit = (holds == Holds::Edges || address.param("fields").is_some()).then_some(SAMPLE_ROWS as i64);
    server.find(collection, doc! {}, FindOptions::builder().limit(limit).build(), |document| {
        has_own_ids |= document.get("_id")?.is_some_and(|id| id.as_object_id().is_none());
        id = Some(Heading::loose("_id", false));
        sample(document, "", &mut fields).map(|()| true)
    })?;
    if id.is_none() && address.param("fields").is_none() {
        return Err(Error::usage("the collection is empty"));
    }
    // `_id` comes last, so that it is taken for the ids only if no other field is.
    let is_wanted =
        if holds == Holds::Vertices { fields.headings.iter().all(|heading| heading.name != "id") } else { has_own_ids };
    fields.headings.extend(id.filter(|_| is_wanted));
    let width = fields.headings.len();
    fields.settle(address, holds);
    let filters = filters(&server, collection)?;
    Ok(Box::new(Table { collection: collection.into(), server, fields, width, filters }))
}

/// Notes each field of a document, with a dot after the name of any that holds others.
fn sample(document: &RawDocument, prefix: &str, fields: &mut Fields) -> Result<()> {
    for field in document {
        let (name, value) = field?;
        let path = format!("{prefix}{name}");
        match (value, cell(value)) {
            _ if path == "_id" => {}
            (RawBsonRef::Document(inner), _) => sample(inner, &(path + "."), fields)?,
            (RawBsonRef::Array(_), _) => fields.saw_list(&path),
            (_, Some(Cell::Empty)) => fields.saw(&path, None),
            (RawBsonRef::Decimal128(_), _) | (_, Some(Cell::Integer(_) | Cell::Float(_))) => {
                fields.saw(&path, Some(true))
            }
            _ => fields.saw(&path, Some(false)),
        }
    }
    Ok(())
}

/// A filter for each part. A comparison finds only values of its own type, so all ids must have one.
fn filters(server: &Server, name: &str) -> Result<Vec<Document>> {
    let (collection, whole) = (server.collection(name), vec![doc! {}]);
    if parallel_parts() < LEAST_PARTS || wait(async { Ok(collection.list_index_names().await.is_err()) })? {
        return Ok(whole);
    }
    let count = wait(async { Ok(collection.estimated_document_count().await?) })?;
    let parts = parallel_parts().min((count / LEAST_PART_DOCUMENTS) as usize);
    let ends = (server.id_at(name, doc! {}, 1, 0)?, server.id_at(name, doc! {}, -1, 0)?);
    let kind = |id: &Bson| match id {
        Bson::Int32(_) | Bson::Int64(_) => Some(0),
        Bson::String(_) => Some(1),
        Bson::ObjectId(_) => Some(2),
        _ => None,
    };
    let kind_of_all = ends.0.as_ref().and_then(kind).filter(|&first| ends.1.as_ref().and_then(kind) == Some(first));
    if parts < LEAST_PARTS || kind_of_all.is_none() {
        return Ok(whole);
    }
    let stages = [
        doc! { "$sample": { "size": (parts * SAMPLES_PER_PART) as i32 } },
        doc! { "$project": { "_id": 1 } },
        doc! { "$sort": { "_id": 1 } },
    ];
    let samples: Vec<Document> = wait(async { Ok(collection.aggregate(stages).await?.try_collect().await?) })?;
    let splits = samples.iter().skip(SAMPLES_PER_PART).step_by(SAMPLES_PER_PART).filter_map(|sample| sample.get("_id"));
    let splits = Vec::from_iter(splits.filter(|id| kind(id) == kind_of_all));
    let range = |part: usize| {
        let from = part.checked_sub(1).map(|before| ("$gte".to_owned(), splits[before].clone()));
        doc! { "_id": Document::from_iter(from.into_iter().chain(splits.get(part).map(|&id| ("$lt".to_owned(), id.clone())))) }
    };
    Ok(if splits.is_empty() { whole } else { (0..=splits.len()).map(range).collect() })
}

struct Table {
    server: Arc<Server>,
    collection: String,
    fields: Fields,
    /// The number of fields that the first documents have.
    width: usize,
    filters: Vec<Document>,
}

impl Table {
    fn scan(&self, part: usize, columns: &[usize], take: TakeRow) -> Result<()> {
        let paths = self.fields.to_fetch(columns);
        let has_dots = paths.iter().any(|path| path.contains('.'));
        // Leaving out a few small fields costs the server more than sending them.
        let is_narrowed = self.width > columns.len() + 1 && !has_dots;
        let options = FindOptions::builder().batch_size(BATCH_DOCUMENTS);
        let options = options.projection(is_narrowed.then(|| projection(paths.iter().copied()))).build();
        let mut spare = Vec::new();
        self.server.find(&self.collection, self.filters[part].clone(), options, |document| {
            let mut spelled = Vec::new();
            let mut cells = recycled(std::mem::take(&mut spare));
            cells.resize(paths.len(), Cell::Empty);
            let mut set = |at: usize, found| {
                match cell(found) {
                    Some(found) => cells[at] = found,
                    None => spelled.push((at, value(found, None)?.to_text())),
                }
                Ok::<_, Error>(())
            };
            for element in document.iter_elements() {
                let element = element?;
                if let Some(at) = paths.iter().position(|&path| path == element.key().as_str()) {
                    set(at, element.value()?)?;
                }
            }
            for (at, path) in paths.iter().enumerate().filter(|(_, path)| has_dots && path.contains('.')) {
                at_path(document, path)?.map(|found| set(at, found)).transpose()?;
            }
            spelled.iter().for_each(|(at, text)| cells[*at] = Cell::Text(text));
            let id = || value(document.get("_id").ok()??, None).ok();
            let name = || id().map_or("a document".into(), |id| format!("_id {}", id.shown()));
            take(Row { cells: self.fields.checked(&cells, columns, &name)?, name: &name })?;
            spare = recycled(cells);
            Ok(true)
        })
    }
}

impl Rows for Table {
    fn headings(&self) -> &[Heading] {
        &self.fields.headings
    }

    fn parts(&self) -> usize {
        self.filters.len()
    }

    fn read(&self, part: usize, columns: &[usize], take: TakeRow) -> Result<(), InputError> {
        Ok(self.scan(part, columns, take)?)
    }
}
