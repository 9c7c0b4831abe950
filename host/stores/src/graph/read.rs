//! From a store's records to the tables that a graph is read from.

use std::sync::Arc;

use graphhost_formats::{ColumnRef, Heading, Input, InputError, InputOptions, Row, Rows, TakeRow, number_or_text};
use graphhost_graph::Cell;

use super::{Nested, VERTEX_IDS, WEIGHTS, ends, named, nested};
use crate::table::parallel_parts;
use crate::{DataStore, Error, Key, KeyKind, KeyRange, Query, Record, Result, Value};

/// The records of a graph.
#[derive(Clone, Debug)]
pub struct Records {
    /// Where they are.
    pub store: Arc<dyn DataStore>,
    /// Their keys.
    pub range: KeyRange,
}

impl Records {
    /// The table of the edges and, if the records are those of vertices, that of the vertices.
    pub fn open(&self, options: &InputOptions) -> Result<(Input, Option<Input>)> {
        let name = self.store.name();
        let (edges, vertices) = self.views(options).map_err(|error| error.at(&name))?;
        let input = |view: View| Input::table(&name, "records", Box::new(view));
        Ok((input(edges), vertices.map(input)))
    }

    fn views(&self, options: &InputOptions) -> Result<(View, Option<View>)> {
        if !self.store.schema_exists()? {
            return Err(Error::usage("it does not exist"));
        }
        let store = self.store.snapshot()?.unwrap_or_else(|| self.store.clone());
        let parts = store.partitions(&Query { range: self.range.clone(), ..Query::default() }, parallel_parts())?;
        let view = |columns: Vec<(Heading, Origin)>, edges| {
            let (headings, origins) = columns.into_iter().unzip();
            View { store: store.clone(), parts: parts.clone(), headings, origins, edges }
        };
        let fields = &store.schema().fields;
        let single = |(at, field): (usize, &crate::Field)| {
            Some((Heading::typed(&field.name, field.kind.column_kind()?), Origin::Field(at)))
        };
        let mut singles = Vec::from_iter(fields.iter().enumerate().filter_map(single));
        let chosen = if let Some(ColumnRef::Name(name)) = &options.target_column { Some(name.as_str()) } else { None };
        let has_chosen_ends = options.source_column.is_some() || options.target_column.is_some();

        let Some((field, nested)) = nested(fields, chosen.unwrap_or("edges")) else {
            let ends = ends(fields)
                .filter(|_| !has_chosen_ends)
                .into_iter()
                .flat_map(|ends| ends.into_iter().zip(["source", "target"]));
            let weight = named(fields, &WEIGHTS).filter(|_| options.weight_column.is_none());
            for (field, role) in ends.chain(weight.map(|field| (field, "weight"))) {
                let column = singles.iter_mut().find(|(_, origin)| *origin == Origin::Field(field));
                column.into_iter().for_each(|(heading, _)| heading.name = role.into());
            }
            return Ok((view(singles, None), None));
        };
        let id = named(fields, &VERTEX_IDS);
        let mut of_edges = vec![(Heading::loose("source", false), Origin::Id(id))];
        of_edges.push((Heading::loose(chosen.unwrap_or("target"), false), Origin::Target));
        if matches!(nested, Nested::Weights | Nested::Records { weight: Some(_), .. }) {
            of_edges.push((Heading::loose("weight", true), Origin::Weight));
        }
        singles.retain(|(heading, origin)| Some(*origin) != id.map(Origin::Field) && heading.name != "id");
        singles.insert(0, (Heading::loose("id", false), Origin::Id(id)));
        Ok((view(of_edges, Some((field, nested))), Some(view(singles, None))))
    }
}

/// Where a column's cells come from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Field(usize),
    /// A vertex's id: this field if it has a value, and else the key.
    Id(Option<usize>),
    Target,
    Weight,
}

/// A row for each record, or for each of the `edges` in it.
struct View {
    store: Arc<dyn DataStore>,
    parts: Vec<Query>,
    headings: Vec<Heading>,
    origins: Vec<Origin>,
    edges: Option<(usize, Nested)>,
}

impl Rows for View {
    fn headings(&self) -> &[Heading] {
        &self.headings
    }

    fn parts(&self) -> usize {
        self.parts.len()
    }

    fn read(&self, part: usize, columns: &[usize], take: TakeRow) -> Result<(), InputError> {
        let origins = Vec::from_iter(columns.iter().map(|&column| self.origins[column]));
        let is_needed = |&field: &usize| {
            origins.iter().any(|&origin| origin == Origin::Field(field) || origin == Origin::Id(Some(field)))
                || self.edges.as_ref().is_some_and(|(edges, _)| *edges == field)
        };
        let fields = Vec::from_iter((0..self.store.schema().fields.len()).filter(is_needed));
        let mut visit = |key, record| self.give(&key, &record, &origins, take).map(|()| true).map_err(Error::from);
        Ok(self.store.scan(&self.parts[part].range, &fields, &mut visit)?)
    }
}

impl View {
    fn give(&self, key: &Key, record: &Record, origins: &[Origin], take: TakeRow) -> Result<(), InputError> {
        let of_key = match key {
            Key::Integer(key) => Cell::Integer(*key),
            Key::Text(key) => Cell::Text(key),
        };
        let mut cells = Vec::new();
        let mut row = |target, weight| {
            cells.clear();
            cells.extend(origins.iter().map(|origin| match *origin {
                Origin::Field(field) => cell(record[field].as_ref()),
                Origin::Id(field) => match cell(field.and_then(|field| record[field].as_ref())) {
                    Cell::Empty => of_key,
                    id => self.as_id(id),
                },
                Origin::Target => self.as_id(target),
                Origin::Weight => weight,
            }));
            take(Row { cells: &cells, name: &|| key.label() })
        };
        let Some((field, nested)) = &self.edges else { return row(Cell::Empty, Cell::Empty) };
        match &record[*field] {
            Some(Value::Map(edges)) => {
                edges.iter().try_for_each(|(target, weight)| row(Cell::Text(target), cell(Some(weight))))
            }
            Some(Value::List(edges)) => edges.iter().try_for_each(|edge| match (edge, nested) {
                (Value::Map(edge), Nested::Records { target, weight }) => {
                    row(cell(edge.get(target)), cell(weight.as_ref().and_then(|weight| edge.get(weight))))
                }
                _ => row(cell(Some(edge)), Cell::Empty),
            }),
            _ => Ok(()),
        }
    }

    /// A map's keys are text even where the ids are numbers.
    fn as_id<'a>(&self, id: Cell<'a>) -> Cell<'a> {
        match id {
            Cell::Text(text) if self.store.schema().key == KeyKind::Integer => number_or_text(text),
            id => id,
        }
    }
}

fn cell(value: Option<&Value>) -> Cell<'_> {
    value.and_then(Value::as_cell).unwrap_or(Cell::Empty)
}
