//! Writing a `.ghg` file, in one pass and one view at a time.

use std::io::{self, Write};
use std::ops::Deref;

use bytemuck::Pod;
use graphhost_graph::{
    Adjacency, Budget, Direction, Graph, IdList, Order, Stop, Texts, VertexColumn, Vertices, ViewSpec,
};
use serde::Serialize;

use super::columns::encode;
use super::{
    Column, Container, EdgeColumn, EdgeColumns, GRAPH, Ids, LAYOUT, Lists, MOST_TABLE_BYTES, Section, Strings, Table,
    View,
};

/// The view that most algorithms run on.
pub const USUAL_VIEW: ViewSpec =
    ViewSpec { direction: Direction::Out, simple: false, weights: true, directions: false, order: Order::HubsFirst };

/// A cache line, and enough for any number.
const ALIGNMENT: u64 = 64;
const CHUNK_BYTES: usize = 4 << 20;

/// Writes a graph as `.ghg`, with these views ready for use.
pub fn write_ghg<E>(graph: &Graph, views: &[ViewSpec], out: &mut dyn Write, budget: &Budget) -> Result<(), E>
where
    E: From<io::Error> + From<Stop>,
{
    File::write(GRAPH, out, budget, |file| {
        let (vertices, edges) = (file.vertices(graph.vertices())?, graph.edges(budget)?);
        let lists = (file.lists(&edges)?, has_negative_weights(&edges));
        drop(edges);
        let (edge_columns, views) = (file.edge_columns(graph)?, file.views(graph, views)?);
        Ok(Table { edge_columns, ..table(graph.ids(), vertices, graph.is_directed(), lists, &views)? })
    })
}

/// Writes a graph with the usual view and no edge columns, in no more memory than building that view takes.
pub fn pour_ghg<E>(graph: Graph, out: &mut dyn Write, budget: &Budget) -> Result<(), E>
where
    E: From<io::Error> + From<Stop>,
{
    File::write(GRAPH, out, budget, |file| {
        let (vertices, spec) = (graph.vertices().clone(), graph.plain_spec(USUAL_VIEW));
        let view = graph.into_view(spec, budget)?;
        let (written, lists) =
            (file.vertices(&vertices)?, (file.edges_of_view(&view)?, has_negative_weights(&view.forward)));
        table(&vertices.ids, written, view.directed, lists, &[file.view(&view, spec, None)?])
    })
}

fn table(
    own_ids: &graphhost_graph::Ids,
    (ids, columns): (Ids, Vec<Column>),
    directed: bool,
    (edges, negative_weights): (Lists, Option<bool>),
    views: &[View],
) -> Result<Table, Failure> {
    let views = views.iter().map(serde_json::to_value).collect::<Result<_, _>>().map_err(io::Error::from)?;
    let (typed_ids, vertices) = (own_ids.is_typed(), own_ids.len() as u64);
    Ok(Table { vertices, directed, negative_weights, typed_ids, ids, columns, edges, edge_columns: None, views })
}

fn has_negative_weights(lists: &Adjacency) -> Option<bool> {
    lists.weights().map(|weights| weights.iter().any(|&weight| weight < 0.0))
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Stopped(#[from] Stop),
}

pub(super) struct File<'a> {
    out: &'a mut dyn Write,
    written: u64,
    pub budget: &'a Budget,
}

impl<'a> File<'a> {
    /// Writes a whole file. `sections` writes those, and gives their table.
    pub fn write<T: Serialize, E: From<io::Error> + From<Stop>>(
        Container { magic, version, .. }: Container,
        out: &'a mut dyn Write,
        budget: &'a Budget,
        sections: impl FnOnce(&mut Self) -> Result<T, Failure>,
    ) -> Result<(), E> {
        let mut file = File { out, written: 0, budget };
        let whole = || {
            file.put(&magic)?;
            file.put(&version.to_le_bytes())?;
            let table = serde_json::to_vec(&sections(&mut file)?).map_err(io::Error::from)?;
            if table.len() > MOST_TABLE_BYTES {
                return Err(io::Error::other("the columns' names are too long for a .ghg file").into());
            }
            file.put(&table)?;
            file.put(&[(table.len() as u32).to_le_bytes(), crc32fast::hash(&table).to_le_bytes()].concat())?;
            file.put(&magic)
        };
        whole().map_err(|failure| match failure {
            Failure::Io(error) => error.into(),
            Failure::Stopped(stop) => stop.into(),
        })
    }

    pub fn vertices(&mut self, vertices: &Vertices) -> Result<(Ids, Vec<Column>), Failure> {
        let ids = match vertices.ids.list() {
            IdList::Integers(values) => Ids::Integers(self.section(values)?),
            IdList::LongIntegers(texts) => Ids::LongIntegers(self.strings(texts)?),
            IdList::Texts(texts) => Ids::Texts(self.strings(texts)?),
        };
        let mut columns = Vec::new();
        for VertexColumn { name, kind, values } in &vertices.columns {
            columns.push(Column { name: name.clone(), kind: *kind, values: self.strings(values)? });
        }
        Ok((ids, columns))
    }

    fn edge_columns(&mut self, graph: &Graph) -> Result<Option<EdgeColumns>, Failure> {
        let Some((properties, rows)) = graph.properties_of_edges(self.budget)? else { return Ok(None) };
        let mut columns = Vec::new();
        for (column, name) in properties.names().iter().enumerate() {
            let (kinds, values) = encode(properties, column, &rows, self.budget)?;
            columns.push(EdgeColumn {
                name: name.clone(),
                kinds: self.section(&kinds)?,
                values: self.section(&values)?,
            });
        }
        Ok(Some(EdgeColumns { columns, texts: self.strings(properties.texts())? }))
    }

    fn views(&mut self, graph: &Graph, specs: &[ViewSpec]) -> Result<Vec<View>, Failure> {
        let mut specs: Vec<_> = specs.iter().map(|&spec| graph.plain_spec(spec)).collect();
        // Those that can serve others come first.
        specs.sort_by_key(|spec| (!spec.weights, !spec.directions, spec.simple));
        let mut stored: Vec<View> = Vec::new();
        for spec in specs {
            if stored.iter().any(|view| view.serves(spec)) {
                continue;
            }
            let ordinals = stored.iter().find_map(|view| view.ordinals);
            stored.push(self.view(&graph.passing_view(spec, self.budget)?, spec, ordinals)?);
        }
        Ok(stored)
    }

    /// `ordinals` is the numbering, if another view has written it.
    fn view(
        &mut self,
        view: &graphhost_graph::View,
        spec: ViewSpec,
        ordinals: Option<Section>,
    ) -> Result<View, Failure> {
        let ordinals = match (ordinals, &view.numbering) {
            (_, None) => None,
            (None, Some(numbering)) => Some(self.section(&numbering.ordinal_of)?),
            (shared, _) => shared,
        };
        Ok(View {
            layout: LAYOUT,
            both: spec.direction == Direction::Both,
            complete: !spec.simple,
            simple: spec.simple || is_simple(&view.forward),
            ordinals,
            forward: self.lists(&view.forward)?,
            backward: (!view.is_symmetric()).then(|| self.lists(&view.backward)).transpose()?,
        })
    }

    pub fn lists(&mut self, lists: &Adjacency) -> Result<Lists, Failure> {
        Ok(Lists {
            offsets: self.section(lists.offsets())?,
            targets: self.section(lists.targets())?,
            weights: lists.weights().map(|weights| self.section(weights)).transpose()?,
            directions: lists.directions().map(|directions| self.section(directions)).transpose()?,
        })
    }

    pub fn strings(&mut self, texts: &Texts) -> Result<Strings, Failure> {
        let (offsets, text) = texts.parts();
        Ok(Strings { offsets: self.section(offsets)?, text: self.section(text)? })
    }

    pub fn section<T: Pod>(&mut self, values: &[T]) -> Result<Section, Failure> {
        self.section_of(bytemuck::cast_slice::<T, u8>(values).chunks(CHUNK_BYTES))
    }

    pub fn section_of<T: Pod>(
        &mut self,
        chunks: impl Iterator<Item = impl Deref<Target = [T]>>,
    ) -> Result<Section, Failure> {
        self.put(&[0; ALIGNMENT as usize][..(self.written.wrapping_neg() % ALIGNMENT) as usize])?;
        let (start, mut checksum) = (self.written, crc32fast::Hasher::new());
        for chunk in chunks {
            checksum.update(bytemuck::cast_slice(&chunk));
            self.put(bytemuck::cast_slice(&chunk))?;
        }
        Ok(Section { start, bytes: self.written - start, crc32: checksum.finalize() })
    }

    fn put(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        self.budget.check()?;
        self.written += bytes.len() as u64;
        Ok(self.out.write_all(bytes)?)
    }
}

/// Whether no list holds its own vertex, or one vertex twice.
fn is_simple(lists: &Adjacency) -> bool {
    (0..lists.vertex_count() as u32).all(|vertex| {
        let neighbours = lists.neighbours(vertex);
        neighbours.is_sorted_by(|a, b| a < b) && neighbours.binary_search(&vertex).is_err()
    })
}
