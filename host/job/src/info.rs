//! Describing a graph without running anything on it.

use std::cmp::Reverse;
use std::sync::Arc;

use graphhost_formats::{Summary, WeightUse};
use graphhost_graph::{Adjacency, Budget, Buffer, ColumnKind, Graph, IdList, Stop};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Error, Input, Session, Watcher};

/// What was read.
#[derive(Debug, Serialize)]
pub struct Info {
    /// The format's name.
    pub format: &'static str,
    /// The number of files.
    pub files: usize,
    /// The number of vertices.
    pub vertices: usize,
    /// The number of edges. An undirected edge counts once.
    pub edges: usize,
    /// Whether edges lead one way.
    pub directed: bool,
    /// `integer` if every id is a plain integer, and else `text`.
    pub ids: &'static str,
    /// Where the weights come from, if there are any.
    pub weights: Option<String>,
    /// The columns of the edge table, used or not.
    pub edge_columns: Vec<String>,
    /// The columns that the vertices have.
    pub vertex_columns: Vec<ColumnInfo>,
    /// The edges from a vertex to itself.
    pub self_loops: usize,
    /// The edges with the same ends as an earlier one.
    pub repeated_edges: usize,
    /// The vertices with no edge.
    pub isolated_vertices: usize,
    /// How edges are spread over the vertices, unless there are no vertices.
    pub degrees: Option<Degrees>,
    /// Roughly the memory that PageRank needs.
    pub estimated_memory_bytes: usize,
    /// The rows that `--skip-bad-rows` passed over.
    pub skipped_rows: u64,
    /// How the input was understood.
    pub notes: Vec<String>,
}

/// One vertex column.
#[derive(Debug, Serialize)]
pub struct ColumnInfo {
    /// The heading.
    pub name: String,
    /// `text`, `integer`, `float` or `boolean`.
    #[serde(rename = "type")]
    pub kind: &'static str,
}

/// Edge ends per vertex, whichever way they point.
#[derive(Debug, Serialize)]
pub struct Degrees {
    /// The least.
    pub min: u32,
    /// The lower median.
    pub median: u32,
    /// The mean.
    pub mean: f64,
    /// The greatest.
    pub max: u32,
    /// The first vertex that has the greatest.
    pub max_id: String,
}

impl Input {
    /// Reads the graph and describes it.
    pub fn describe(&self, session: &Session, watcher: Arc<dyn Watcher>) -> Result<Info, Error> {
        session.install(|| {
            let (graph, summary) = self.find(&[], &[])?.load(WeightUse::Unused, session.budget(), &watcher)?;
            Ok(Info::new(&graph, summary, session.budget())?)
        })
    }
}

impl Info {
    fn new(graph: &Graph, summary: Summary, budget: &Budget) -> Result<Self, Stop> {
        let degrees = graph.degrees(budget)?;
        let (self_loops, repeated_edges) = loops_and_repeats(&*graph.edges(budget)?);
        let columns = graph.columns().iter().map(|column| ColumnInfo {
            name: column.name.clone(),
            kind: match column.kind {
                ColumnKind::Text => "text",
                ColumnKind::Integer => "integer",
                ColumnKind::Float => "float",
                ColumnKind::Boolean => "boolean",
            },
        });
        Ok(Self {
            format: summary.origin(),
            files: summary.files,
            vertices: graph.vertex_count(),
            edges: graph.edge_count(),
            directed: graph.is_directed(),
            ids: if matches!(graph.ids().list(), IdList::Texts(_)) { "text" } else { "integer" },
            estimated_memory_bytes: estimate_memory(graph, summary.weights.is_some()),
            weights: summary.weights,
            edge_columns: summary.columns,
            vertex_columns: columns.collect(),
            self_loops,
            repeated_edges,
            isolated_vertices: degrees.iter().filter(|&&degree| degree == 0).count(),
            degrees: Degrees::new(graph, &degrees)?,
            skipped_rows: summary.skipped_rows,
            notes: summary.notes,
        })
    }
}

impl Degrees {
    fn new(graph: &Graph, degrees: &Buffer<u32>) -> Result<Option<Self>, Stop> {
        let Some((hub, &max)) = (0..).zip(degrees.iter()).min_by_key(|&(_, degree)| Reverse(degree)) else {
            return Ok(None);
        };
        let median = *degrees.try_clone()?.select_nth_unstable((degrees.len() - 1) / 2).1;
        let min = degrees.iter().copied().fold(max, u32::min);
        let mean = 2.0 * graph.edge_count() as f64 / degrees.len() as f64;
        Ok(Some(Self { min, median, mean, max, max_id: graph.ids().get(hub).to_string() }))
    }
}

fn loops_and_repeats(edges: &Adjacency) -> (usize, usize) {
    let counts = (0..edges.vertex_count() as u32).into_par_iter().map(|vertex| {
        let neighbours = edges.neighbours(vertex);
        let loops = neighbours.iter().filter(|&&neighbour| neighbour == vertex).count();
        (loops, neighbours.windows(2).filter(|pair| pair[0] == pair[1]).count())
    });
    counts.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1))
}

/// Each edge is held from both ends, and each vertex has an id, offsets, a state, a message and a result.
fn estimate_memory(graph: &Graph, weighted: bool) -> usize {
    const PROGRAM: usize = 24 << 20;
    const PER_VERTEX: usize = 80;
    let per_edge = if weighted { 28 } else { 10 };
    let id_texts = match graph.ids().list() {
        IdList::Integers(_) => 0,
        IdList::LongIntegers(texts) | IdList::Texts(texts) => texts.parts().1.len(),
    };
    let columns = graph.columns().iter().map(|column| column.values.parts());
    let columns: usize = columns.map(|(offsets, bytes)| size_of_val(offsets) + bytes.len()).sum();
    PROGRAM + graph.edge_count() * per_edge + graph.vertex_count() * PER_VERTEX + id_texts + columns
}
