//! Whole graphs, in each format as far as it can hold them.

mod fit;
mod labelled;
mod lists;
mod numbered;
mod xml;

use std::sync::Arc;

use graphhost_graph::{Adjacency, Budget, Buffer, Graph, Ids, Stop, ViewSpec};

use crate::cell::Cell;
use crate::sheet::Source;
use crate::text::write_rows;
use crate::{Error, Format, IdType, Out, Sheet, write_sheet};
pub use fit::Loss;

/// Each edge of a graph once, in the order of its ends' ids.
pub struct EdgeList {
    sources: Buffer<u32>,
    lists: Arc<Adjacency>,
    directed: bool,
}

impl EdgeList {
    /// The edges of `graph`, which they can outlive.
    pub fn new(graph: &Graph, budget: &Budget) -> Result<Self, Stop> {
        Self::of_lists(graph.edges(budget)?, graph.is_directed(), budget)
    }

    /// From what [`Graph::edges`] gave.
    pub fn of_lists(lists: Arc<Adjacency>, directed: bool, budget: &Budget) -> Result<Self, Stop> {
        let mut sources = Buffer::zeroed(lists.arc_count(), budget)?;
        (0..lists.vertex_count() as u32).for_each(|vertex| sources[lists.arcs(vertex)].fill(vertex));
        Ok(Self { sources, lists, directed })
    }

    fn len(&self) -> usize {
        self.sources.len()
    }

    fn weights(&self) -> Option<&[f64]> {
        self.lists.weights()
    }

    fn has_repeats(&self) -> bool {
        !self.sources.iter().zip(self.lists.targets()).is_sorted_by(|a, b| a < b)
    }

    /// Writes what `spell` appends for each edge.
    fn write(&self, out: Out, budget: &Budget, spell: impl Fn(Edge, &mut Vec<u8>) + Sync) -> Result<(), Error> {
        let (sources, targets, weights) = (&*self.sources, self.lists.targets(), self.weights());
        write_rows(self.len(), out, budget, |index, line| {
            let weight = weights.map(|weights| weights[index]);
            spell(Edge { index, source: sources[index], target: targets[index], weight }, line);
        })
    }

    /// An edge table as Gephi lays it out, which can say that a graph is undirected.
    fn sheet<'a>(&'a self, ids: &'a Ids) -> Sheet<'a> {
        let mut sheet = Sheet::empty(ids, self.len())
            .with("source", Source::Ordinals(&self.sources))
            .with("target", Source::Ordinals(self.lists.targets()));
        if let Some(weights) = self.weights() {
            sheet = sheet.with("weight", Source::Floats(weights));
        }
        if !self.directed {
            sheet = sheet.with("type", Source::Constant(Cell::Text("Undirected")));
        }
        sheet.is_graph = true;
        sheet
    }
}

struct Edge {
    index: usize,
    source: u32,
    target: u32,
    weight: Option<f64>,
}

/// What a file calls each vertex.
#[derive(Clone, Copy)]
enum Names<'a> {
    Ids(&'a Ids),
    /// 1 to n, in the order of the ids.
    Numbers,
}

impl<'a> Names<'a> {
    #[inline]
    fn of(self, ordinal: u32) -> Cell<'a> {
        match self {
            Self::Ids(ids) => ids.get(ordinal).into(),
            Self::Numbers => Cell::IntegerId(i64::from(ordinal) + 1),
        }
    }
}

/// Writes GraphML or GEXF, with the columns of `vertices` as the attributes of the nodes.
pub fn write_attributed(
    vertices: &Sheet,
    edges: &EdgeList,
    format: Format,
    out: Out,
    budget: &Budget,
) -> Result<(), Error> {
    let _room = vertices.reserve_room(budget)?;
    xml::check(vertices, format)?;
    match format {
        Format::GraphMl => xml::write_graphml(vertices, edges, out, budget),
        Format::Gexf => xml::write_gexf(vertices, edges, out, budget),
        _ => Err(Error::Unfit(format!("{format} cannot hold a graph with attributes"))),
    }
}

/// A graph, measured against a format.
pub struct Conversion<'a> {
    graph: &'a Graph,
    format: Format,
    id_type: IdType,
    edges: EdgeList,
    names: Names<'a>,
    losses: Vec<Loss>,
}

impl<'a> Conversion<'a> {
    /// Finds what the format would lose. Fails if it cannot hold these edges at all.
    pub fn new(graph: &'a Graph, format: Format, id_type: IdType, budget: &Budget) -> Result<Self, Error> {
        let edges = EdgeList::new(graph, budget)?;
        let (names, losses) = fit::measure(graph, &edges, format, budget)?;
        Ok(Self { graph, format, id_type, edges, names, losses })
    }

    /// What [`write`](Self::write) leaves out or alters.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }

    /// Writes the graph.
    pub fn write(&self, out: Out, budget: &Budget) -> Result<(), Error> {
        let Self { graph, format, edges, names, .. } = self;
        let weights = !self.losses.contains(&Loss::Weights);
        let neighbours = || graph.view(ViewSpec { weights, ..ViewSpec::default() }, budget).map(|view| view.forward);
        match format {
            Format::GraphMl | Format::Gexf => write_attributed(&self.vertex_sheet(), edges, *format, out, budget),
            Format::Gml => labelled::write_gml(graph, edges, *names, out, budget),
            Format::Pajek => labelled::write_pajek(graph, edges, out, budget),
            Format::Mtx => numbered::write_mtx(edges, out, budget),
            Format::Konect => numbered::write_konect(edges, out, budget),
            Format::Dimacs => numbered::write_dimacs(&*neighbours()?, out, budget),
            Format::Metis => numbered::write_metis(&*neighbours()?, out, budget),
            Format::EdgeList => lists::write_edge_list(edges, *names, out, budget),
            Format::Adjacency => lists::write_adjacency(&*neighbours()?, *names, out, budget),
            Format::GiraphJson => lists::write_giraph_json(&*neighbours()?, *names, out, budget),
            Format::GiraphAdjacency => lists::write_giraph_adjacency(&*neighbours()?, *names, out, budget),
            _ => write_sheet(&self.edge_sheet(), *format, out, budget),
        }
    }

    /// Every edge, as a table holds it.
    pub fn edge_sheet(&self) -> Sheet<'_> {
        self.edges.sheet(self.graph.ids()).with_id_type(self.id_type)
    }

    /// Every vertex under the `id` that [`write`](Self::write) gives it, with its columns. Where
    /// the vertices are renumbered, `original_id` holds the user's ids.
    pub fn vertex_sheet(&self) -> Sheet<'a> {
        let ids = self.graph.ids();
        let mut sheet = match self.names {
            Names::Ids(_) => Sheet::of_vertices(ids),
            Names::Numbers => {
                Sheet::empty(ids, ids.len()).with("id", Source::RowNumber).with("original_id", Source::OwnId)
            }
        };
        sheet.is_graph = true;
        sheet.with_id_type(self.id_type).carrying(self.graph.columns())
    }
}
