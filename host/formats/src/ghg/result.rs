//! `.ghr`, a job's result with its types, in the same container as a graph. It too must open in every later release.

use std::io::{self, Write};

use graphhost_graph::{self as graph, Adjacency, Budget, Buffer, MAX_VERTICES, SharedBytes, Stop, Vertices};
use serde::{Deserialize, Serialize};

use super::open::table;
use super::sections::Sections;
use super::write::{Failure, File};
use super::{Container, Ids, Lists, Section, Strings};
use crate::InputError;

const RESULT: Container = Container { extension: ".ghr", magic: *b"\x89GHR\r\n\x1a\n", version: 1 };
const PART: &str = "results";

/// What a `.ghr` file holds.
pub struct ResultFile {
    /// The ids and the input's columns.
    pub vertices: Vertices,
    /// A row for each vertex.
    pub table: graph::Table,
    /// One for each vertex that exists at the end, unless all do.
    pub existing: Option<Buffer<u8>>,
    /// A row for each edge.
    pub edges: Option<graph::Table>,
    /// The graph that it was computed on, each edge once, if that was kept.
    pub graph: Option<Adjacency>,
    /// Whatever else its writer had to say.
    pub about: Buffer<u8>,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    typed_ids: bool,
    ids: Ids,
    columns: Vec<super::Column>,
    table: Table,
    existing: Option<Section>,
    edges: Option<Table>,
    graph: Option<Lists>,
    about: Section,
}

#[derive(Serialize, Deserialize)]
struct Table {
    rows: usize,
    columns: Vec<Column>,
}

#[derive(Serialize, Deserialize)]
struct Column {
    name: String,
    values: Values,
    present: Option<Section>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Values {
    Integers(Section),
    Floats(Section),
    Vertices(Section),
    Texts(Strings),
    Lists { ends: Section, items: Box<Values> },
}

impl ResultFile {
    /// Writes a file of these parts.
    pub fn write<E: From<io::Error> + From<Stop>>(
        vertices: &Vertices,
        (table, existing): (&graph::Table, Option<&[u8]>),
        edges: Option<&graph::Table>,
        graph: Option<&Adjacency>,
        about: &[u8],
        out: &mut dyn Write,
        budget: &Budget,
    ) -> Result<(), E> {
        File::write(RESULT, out, budget, |file| {
            let (ids, columns) = file.vertices(vertices)?;
            Ok(Contents {
                typed_ids: vertices.ids.is_typed(),
                ids,
                columns,
                table: write_table(file, table)?,
                existing: existing.map(|flags| file.section(flags)).transpose()?,
                edges: edges.map(|edges| write_table(file, edges)).transpose()?,
                graph: graph.map(|lists| file.lists(lists)).transpose()?,
                about: file.section(about)?,
            })
        })
    }

    /// Checks a whole file, and uses it in place.
    pub fn open(bytes: SharedBytes, budget: &Budget) -> Result<Self, InputError> {
        let name = "the stored result";
        let contents: Contents = table(&bytes, RESULT).map_err(|error| error.in_file(name))?;
        let count = contents.table.rows.min(MAX_VERTICES) as u32;
        let sections = Sections { bytes, name: name.into(), vertices: count, least_weight: f64::MIN };
        let reader = Reader { sections: &sections, budget };
        Ok(Self {
            vertices: sections.vertices(&contents.ids, contents.typed_ids, contents.columns, budget)?,
            existing: reader.flags(contents.existing, contents.table.rows)?,
            table: reader.table(contents.table)?,
            edges: contents.edges.map(|edges| reader.table(edges)).transpose()?,
            graph: contents.graph.map(|lists| sections.lists(lists, "edges", budget)).transpose()?,
            about: sections.array(contents.about, PART, |_| true, budget)?,
        })
    }
}

fn write_table(file: &mut File, table: &graph::Table) -> Result<Table, Failure> {
    let mut columns = Vec::new();
    for graph::Column { name, values, present } in &table.columns {
        let present = present.as_ref().map(|flags| file.section(flags)).transpose()?;
        columns.push(Column { name: name.clone(), values: write_values(file, values)?, present });
    }
    Ok(Table { rows: table.rows, columns })
}

fn write_values(file: &mut File, values: &graph::Values) -> Result<Values, Failure> {
    Ok(match values {
        graph::Values::Integers(values) => Values::Integers(file.section(values)?),
        graph::Values::Floats(values) => Values::Floats(file.section(values)?),
        graph::Values::Vertices(ordinals) => Values::Vertices(file.section(ordinals)?),
        graph::Values::Texts(texts) => Values::Texts(file.strings(texts)?),
        graph::Values::Lists { ends, items } => {
            Values::Lists { ends: file.section(ends)?, items: Box::new(write_values(file, items)?) }
        }
    })
}

struct Reader<'a> {
    sections: &'a Sections,
    budget: &'a Budget,
}

impl Reader<'_> {
    fn table(&self, Table { rows, columns }: Table) -> Result<graph::Table, Stop> {
        let column = |Column { name, values, present }| {
            Ok(graph::Column { name, values: self.values(values, rows)?, present: self.flags(present, rows)? })
        };
        Ok(graph::Table { rows, columns: columns.into_iter().map(column).collect::<Result<_, Stop>>()? })
    }

    fn flags(&self, section: Option<Section>, rows: usize) -> Result<Option<Buffer<u8>>, Stop> {
        section.map(|section| self.array(section, rows, |_| true)).transpose()
    }

    fn values(&self, values: Values, rows: usize) -> Result<graph::Values, Stop> {
        let Self { sections, budget } = *self;
        Ok(match values {
            Values::Integers(section) => graph::Values::Integers(self.array(section, rows, |_| true)?),
            Values::Floats(section) => graph::Values::Floats(self.array(section, rows, |_| true)?),
            Values::Vertices(section) => {
                graph::Values::Vertices(self.array(section, rows, |ordinals| sections.are_vertices(ordinals))?)
            }
            Values::Texts(strings) => {
                let texts = Some(sections.any_strings(&strings, PART, budget)?).filter(|texts| texts.len() == rows);
                graph::Values::Texts(texts.ok_or_else(|| sections.invalid(PART))?)
            }
            Values::Lists { ends, items } => {
                let ends = Some(self.array::<u64>(ends, rows, |_| true)?).filter(|ends| ends.is_sorted());
                let ends = ends.ok_or_else(|| sections.invalid(PART))?;
                let items = Box::new(self.values(*items, ends.last().map_or(0, |&end| end as usize))?);
                graph::Values::Lists { ends, items }
            }
        })
    }

    fn array<T: bytemuck::Pod + Sync>(
        &self,
        section: Section,
        rows: usize,
        is_valid: impl Fn(&[T]) -> bool + Sync,
    ) -> Result<Buffer<T>, Stop> {
        let values = self.sections.array(section, PART, is_valid, self.budget)?;
        if values.len() == rows { Ok(values) } else { Err(self.sections.invalid(PART)) }
    }
}
