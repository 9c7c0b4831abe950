//! From a graph and its results to a store's records.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use graphhost_export::{Loss, Sheet};
use graphhost_formats::shown;
use graphhost_graph::{Adjacency, Budget, Graph};

use super::{Nested, VERTEX_IDS, WEIGHTS, ends, named, nested};
use crate::{DataStore, Error, Field, Key, KeyKind, KeyRange, Pending, Record, Result, Schema, Type, Value, WriteMode};

/// The fields that take the first result, if none has its name. Giraph's edge records have only a label to spare.
const VALUES: [&str; 3] = ["vertexValue", "value", "label"];

/// A store that is to get a record for each vertex or, if its schema has two ends, for each edge.
#[derive(Clone, Debug)]
pub struct RecordOutput {
    /// The store.
    pub store: Arc<dyn DataStore>,
    /// What becomes of the records that it has.
    pub mode: WriteMode,
}

impl RecordOutput {
    /// Whether its records hold edges, so that [`stage`](Self::stage) needs them.
    pub fn holds_edges(&self) -> bool {
        let fields = &self.store.schema().fields;
        ends(fields).is_some() || nested(fields, "edges").is_some()
    }

    /// Fails if the store is in the way, or has no field for the first of the `results` or, with none, for edges.
    pub fn check(&self, results: &[&str]) -> Result<()> {
        let check = || {
            self.mode.allows(self.store.schema_exists()?)?;
            if self.mode == WriteMode::Upsert && ends(&self.store.schema().fields).is_some() {
                return Err(Error::usage(
                    "only records of vertices have an id to upsert by; pass --write-mode create or replace",
                ));
            }
            match (results.first(), places(&self.store.schema().fields, results.iter().copied(), true).first()) {
                (Some(result), Some(None)) => Err(Error::usage(format!(
                    "the schema has no field for the result; name one `{result}` or `vertexValue`"
                ))),
                (None, _) if !self.holds_edges() => {
                    Err(Error::usage("the schema has neither two ends nor a field `edges`"))
                }
                _ => Ok(()),
            }
        };
        check().map_err(|error| error.at(self.store.name()))
    }

    /// What the records would not hold of a graph, given what a table of its edges would not.
    pub fn losses(&self, graph: &Graph, of_table: Vec<Loss>) -> Vec<Loss> {
        let fields = &self.store.schema().fields;
        let (is_of_edges, nested) = (ends(fields).is_some(), nested(fields, "edges").map(|(_, nested)| nested));
        let mut losses = if is_of_edges { of_table } else { Vec::new() };
        let unplaced =
            graph.columns().iter().map(|column| column.name.clone()).filter(|name| named(fields, &[name]).is_none());
        losses.extend(
            Some(Vec::from_iter(unplaced)).filter(|names| !is_of_edges && !names.is_empty()).map(Loss::Columns),
        );
        let holds_weights = match nested {
            _ if is_of_edges => named(fields, &WEIGHTS).is_some(),
            nested => matches!(nested, Some(Nested::Weights | Nested::Records { weight: Some(_), .. })),
        };
        losses.extend((graph.is_weighted() && !holds_weights).then_some(Loss::Weights));
        losses.extend((!graph.is_directed()).then_some(Loss::Direction));
        losses
    }

    /// Puts the records. `vertices` starts with the ids and, if there are `edges`, has every vertex in order.
    /// With `has_result`, its second column is one.
    pub fn stage(
        &self,
        vertices: &Sheet,
        edges: Option<&Adjacency>,
        has_result: bool,
        budget: &Budget,
    ) -> Result<Pending> {
        let (store, name) = (self.store.clone(), self.store.name());
        let places = places(&store.schema().fields, vertices.headings().skip(1), has_result);
        let put = || {
            let known = if self.mode == WriteMode::Upsert { keys_by_id(&*store)? } else { HashMap::new() };
            let maker = Maker { schema: store.schema(), vertices, edges, places, known, has_result, budget };
            // A value that does not fit is found before anything is changed.
            maker.each(&mut |key, record| maker.schema.fit(&key, record).map(drop))?;
            match (self.mode, store.schema_exists()?) {
                (WriteMode::Replace, true) => store.truncate_schema()?,
                (mode, exists) => mode.allows(exists).and_then(|()| store.create_schema())?,
            }
            maker.each(&mut |key, record| store.put(key, record))
        };
        put().map_err(|error| error.at(&name))?;
        Ok(Pending::new(name, move || store.flush()))
    }
}

/// The key of each vertex that has a record, under the id that it is read with.
fn keys_by_id(store: &dyn DataStore) -> Result<HashMap<String, Key>> {
    let (mut keys, id_field) = (HashMap::new(), named(&store.schema().fields, &VERTEX_IDS));
    if store.schema_exists()? {
        store.scan(&KeyRange::default(), id_field.as_slice(), &mut |key, mut record| {
            let id = id_field.and_then(|field| record.swap_remove(field)).filter(|id| *id != Value::Null);
            keys.insert(id.map_or_else(|| key.to_string(), |id| id.to_text()), key);
            Ok(true)
        })?;
    }
    Ok(keys)
}

/// The field for each column, if it has one.
fn places<'a>(fields: &[Field], columns: impl Iterator<Item = &'a str>, has_result: bool) -> Vec<Option<usize>> {
    let mut places = Vec::from_iter(columns.map(|column| named(fields, &[column])));
    let spare = named(fields, &VALUES[..if ends(fields).is_some() { 3 } else { 2 }]);
    if has_result && places.first() == Some(&None) {
        places.iter_mut().filter(|place| **place == spare).for_each(|place| *place = None);
        places[0] = spare;
    }
    places
}

type Put<'a> = &'a mut dyn FnMut(Key, Record) -> Result<()>;

struct Maker<'a> {
    schema: &'a Schema,
    vertices: &'a Sheet<'a>,
    edges: Option<&'a Adjacency>,
    /// For the columns after the ids.
    places: Vec<Option<usize>>,
    /// The records that are upserted in, by id.
    known: HashMap<String, Key>,
    has_result: bool,
    budget: &'a Budget,
}

impl Maker<'_> {
    fn each(&self, put: Put) -> Result<()> {
        let (fields, ends) = (&self.schema.fields, ends(&self.schema.fields));
        let (id_field, nested) = (named(fields, &VERTEX_IDS), nested(fields, "edges"));
        (0..self.vertices.row_count()).try_for_each(|row| {
            self.budget.check()?;
            if let Some(ends) = ends {
                return self.edge_records(row, ends, put);
            }
            let mut record = self.results(row)?;
            let known = (!self.known.is_empty()).then(|| self.known.get(&self.id(row).to_text())).flatten();
            id_field.filter(|_| known.is_none()).inspect(|&field| record[field] = Some(self.id(row)));
            // A job may have read only some of a vertex's edges, or read them both ways.
            if let Some((field, nested)) = nested.as_ref().filter(|_| known.is_none() || !self.has_result) {
                record[*field] = Some(self.nested_edges(row, nested)?);
            }
            put(known.cloned().map_or_else(|| self.schema.key.key(self.id(row)), Ok)?, record)
        })
    }

    fn id(&self, row: usize) -> Value {
        self.vertices.value(0, row, &mut String::new()).into()
    }

    /// A record with a vertex's columns. Where no value is not allowed, a real number has infinity, as in Giraph.
    fn results(&self, row: usize) -> Result<Record> {
        let mut record = vec![None; self.schema.fields.len()];
        for (column, place) in (1..).zip(&self.places).filter_map(|(column, place)| Some((column, (*place)?))) {
            let Field { name, kind, is_nullable, .. } = &self.schema.fields[place];
            record[place] = Some(match (self.vertices.value(column, row, &mut String::new()).into(), kind) {
                (Value::Null, Type::Float | Type::Double) if !is_nullable => Value::Float(f64::INFINITY),
                (Value::Null, Type::Text) if !is_nullable => Value::Text(String::new()),
                (Value::Null, _) if !is_nullable => {
                    let cause = format!("vertex {} has no value for field {}", self.id(row).shown(), shown(name));
                    return Err(Error::usage(format!("{cause}; make its type a union with null")));
                }
                (value, _) => value,
            });
        }
        Ok(record)
    }

    /// The number, target and weight of each edge that leaves a vertex, by target.
    fn arcs(&self, row: usize) -> impl Iterator<Item = (usize, usize, Value)> {
        self.edges.into_iter().flat_map(move |edges| {
            let weight = move |arc| Value::Float(edges.weights().map_or(1.0, |weights| weights[arc]));
            edges.arcs(row as u32).map(move |arc| (arc, edges.targets()[arc] as usize, weight(arc)))
        })
    }

    fn nested_edges(&self, row: usize, nested: &Nested) -> Result<Value> {
        let arcs = self.arcs(row).map(|(_, target, weight)| (self.id(target), weight));
        Ok(match nested {
            Nested::Targets => Value::List(arcs.map(|(target, _)| target).collect()),
            Nested::Records { target: end, weight: value } => {
                let entries =
                    |(target, weight)| [(end.clone(), target)].into_iter().chain(value.clone().zip(Some(weight)));
                Value::List(arcs.map(|arc| Value::Map(entries(arc).collect())).collect())
            }
            Nested::Weights => {
                let weights = BTreeMap::from_iter(arcs.map(|(target, weight)| (target.to_text(), weight)));
                if weights.len() < self.arcs(row).count() {
                    let cause =
                        format!("vertex {} has two edges to one target, which a map cannot hold", self.id(row).shown());
                    return Err(Error::usage(format!("{cause}; pass --duplicates sum, min or max")));
                }
                Value::Map(weights)
            }
        })
    }

    /// Each has the results of its target.
    fn edge_records(&self, row: usize, [from, to]: [usize; 2], put: Put) -> Result<()> {
        let fields = &self.schema.fields;
        let (id_field, weight_field) = (named(fields, &["edgeId", "id"]), named(fields, &WEIGHTS));
        let escaped = |row| self.id(row).to_text().replace('\\', "\\\\").replace('-', "\\-");
        let (mut last, mut repeat) = (None, 1);
        for (arc, target, weight) in self.arcs(row) {
            repeat = if last.replace(target) == Some(target) { repeat + 1 } else { 1 };
            let key = match (self.schema.key, repeat) {
                (KeyKind::Integer, _) => Key::Integer(arc as i64 + 1),
                (KeyKind::Text, 1) => Key::Text(format!("{}-{}", escaped(row), escaped(target))),
                (KeyKind::Text, _) => Key::Text(format!("{}-{}-{repeat}", escaped(row), escaped(target))),
            };
            let mut record = self.results(target)?;
            (record[from], record[to]) = (Some(self.id(row)), Some(self.id(target)));
            id_field.inspect(|&field| record[field] = Some(key.clone().into()));
            named(fields, &["label"]).inspect(|&field| _ = record[field].get_or_insert(key.clone().into()));
            weight_field.into_iter().zip([weight]).for_each(|(field, weight)| record[field] = Some(weight));
            put(key, record)?;
        }
        Ok(())
    }
}
