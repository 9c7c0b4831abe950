//! Opening a `.ghg` file. The vertices are checked at once, and edges and views when they are first asked for.

use std::sync::{Arc, OnceLock};

use graphhost_graph::{
    self as graph, Adjacency, Budget, Graph, MAX_VERTICES, Numbering, Shape, Stop, StoredEdges, ViewSpec,
};
use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::columns::StoredInputs;
use super::sections::Sections;
use super::{Container, GRAPH, HEADER_BYTES, LAYOUT, Lists, MOST_TABLE_BYTES, TRAILER_BYTES, Table, View};
use crate::error::library_message;
use crate::{Input, InputError, Sink, shown};

/// Gives the stored graph itself if it `is_alone` and the options leave it as it is. Otherwise adds it to `sink`.
pub(crate) fn read(input: Input, is_alone: bool, sink: &Sink) -> Result<Option<Graph>, InputError> {
    let (name, options) = (input.name().to_owned(), sink.options());
    let bytes = input.bytes(sink)?;
    let table: Table = table(&bytes, GRAPH)?;
    if table.negative_weights.is_some() {
        sink.weights_from("the stored weights");
    }
    if table.negative_weights == Some(true) && sink.uses_weights() && sink.least_weight() == 0.0 {
        return Err(InputError::new("a weight is negative, which this algorithm does not allow")
            .fix("pass --weight-column none to ignore weights"));
    }
    let least_weight = if table.negative_weights == Some(true) { f64::MIN } else { 0.0 };
    let name = format!("the graph file {name}");
    let sections = Sections { bytes, name, vertices: table.vertices.min(MAX_VERTICES as u64) as u32, least_weight };
    let shape = (table.edges.targets.bytes as usize / size_of::<u32>(), table.edges.weights.is_some());
    let inputs = StoredInputs::open(table.edge_columns.as_ref(), &sections, shape, sink)?;
    let is_turned = table.directed && (options.undirected || options.reverse);
    let in_place = is_alone && !is_turned && sink.edge_inputs().is_empty();
    // Weights that are not kept still tell whether an edge is listed from both ends.
    let graph = open(sections, table, sink.uses_weights() || !in_place, sink.budget())?;
    if in_place { Ok(Some(graph)) } else { copy(&graph, &inputs, sink).map(|()| None) }
}

/// Checks a file's two ends, and reads its table of sections.
pub(super) fn table<T: DeserializeOwned>(bytes: &[u8], container: Container) -> Result<T, InputError> {
    let Container { extension, magic, version } = container;
    if !bytes.starts_with(&magic) {
        return Err(InputError::new(format!("is not a {extension} file, or its start is damaged")));
    }
    let word = |at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|index| bytes[at + index]));
    if bytes.len() >= HEADER_BYTES && word(magic.len()) != version {
        let found = word(magic.len());
        let cause = format!("is a {extension} file of version {found}, but this release reads version {version}");
        return Err(InputError::new(cause).fix("open it with a later graphhost"));
    } else if bytes.len() < HEADER_BYTES + TRAILER_BYTES || !bytes.ends_with(&magic) {
        return Err(InputError::new("is cut short, or its end is damaged").fix("copy or convert it again"));
    }
    let end = bytes.len() - TRAILER_BYTES;
    let json = end.checked_sub(word(end) as usize).map(|start| &bytes[start..end]);
    let json = json.filter(|json| json.len() <= MOST_TABLE_BYTES && crc32fast::hash(json) == word(end + 4));
    let damaged = |fault: &str| InputError::new(format!("is damaged: its table of sections {fault}"));
    serde_json::from_slice(json.ok_or_else(|| damaged("does not match its checksum"))?)
        .map_err(|error| damaged(&format!("is not valid ({})", library_message(&error))))
}

fn open(sections: Sections, table: Table, with_weights: bool, budget: &Budget) -> Result<Graph, Stop> {
    let vertices = sections.vertices(&table.ids, table.typed_ids, table.columns, budget)?;
    let edges = Lists { weights: table.edges.weights.filter(|_| with_weights), directions: None, ..table.edges };
    if edges.targets.bytes > sections.bytes.len() as u64 {
        return Err(sections.damaged("edges", "are out of bounds"));
    }
    let (edge_count, directed) = (edges.targets.bytes as usize / size_of::<u32>(), table.directed);
    let known = table.views.into_iter().filter(|view| view["layout"] == LAYOUT).map(serde_json::from_value);
    let views = known.collect::<Result<_, _>>().map_err(|_| sections.invalid("views"))?;
    let stored = Stored { sections, directed, edges, views, checked_edges: OnceLock::new() };
    let shape = Shape { edge_count, directed, weighted: edges.weights.is_some() };
    Ok(Graph::from_stored(vertices, shape, Box::new(stored)))
}

struct Stored {
    sections: Sections,
    directed: bool,
    edges: Lists,
    views: Vec<View>,
    checked_edges: OnceLock<Arc<Adjacency>>,
}

impl StoredEdges for Stored {
    fn edges(&self, budget: &Budget) -> Result<Arc<Adjacency>, Stop> {
        if let Some(edges) = self.checked_edges.get() {
            return Ok(edges.clone());
        }
        // Checking uses the thread pool, so it must not happen while others wait on the cell.
        let edges = Arc::new(self.sections.lists(self.edges, "edges", budget)?);
        Ok(self.checked_edges.get_or_init(|| edges).clone())
    }

    fn view(&self, spec: ViewSpec, budget: &Budget) -> Result<Option<graph::View>, Stop> {
        let found = self.views.iter().find(|view| view.serves(spec));
        found.map(|view| self.checked_view(view, spec, budget)).transpose().map_err(|stop| match stop {
            Stop::Damaged(cause) => {
                Stop::Damaged(cause + "; `graphhost convert --prepare none` copies it without them")
            }
            other => other,
        })
    }
}

impl Stored {
    fn checked_view(&self, view: &View, spec: ViewSpec, budget: &Budget) -> Result<graph::View, Stop> {
        const PART: &str = "prepared lists";
        let lists = |all: Lists| {
            let (weights, directions) =
                (all.weights.filter(|_| spec.weights), all.directions.filter(|_| spec.directions));
            let lists = self.sections.lists(Lists { weights, directions, ..all }, PART, budget)?;
            Ok::<_, Stop>(Arc::new(lists))
        };
        let numbering = |section| {
            let numbering = Numbering::from_ordinals(self.sections.array(section, PART, |_| true, budget)?, budget)?;
            let is_whole = |numbering: &Numbering| numbering.ordinal_of.len() == self.sections.vertices as usize;
            numbering.filter(is_whole).map(Arc::new).ok_or_else(|| self.sections.invalid(PART))
        };
        let (forward, numbering) = rayon::join(|| lists(view.forward), || view.ordinals.map(numbering).transpose());
        let (forward, numbering) = (forward?, numbering?);
        let backward = view.backward.map_or_else(|| Ok(forward.clone()), lists)?;
        let outline = |lists: &Adjacency| (lists.arc_count(), lists.weights().is_some(), lists.directions().is_some());
        if outline(&forward) != outline(&backward) {
            return Err(self.sections.invalid(PART));
        }
        Ok(graph::View { forward, backward, numbering, directed: self.directed })
    }
}

/// Adds a graph to `sink`, as though it were read from text.
fn copy(graph: &Graph, inputs: &StoredInputs, sink: &Sink) -> Result<(), InputError> {
    let (ids, edges) = (graph.ids(), graph.edges(sink.budget())?);
    if ids.is_typed() {
        sink.typed_ids();
    }
    let columns: Vec<_> = graph.columns().iter().map(|column| sink.column(&column.name, Some(column.kind))).collect();
    let threads = rayon::current_num_threads();
    (0..threads).into_par_iter().with_max_len(1).try_for_each(|thread| {
        let mut batch = sink.batch(graph.is_directed());
        for vertex in (thread..ids.len()).step_by(threads).map(|vertex| vertex as u32) {
            let id = ids.get(vertex);
            batch.vertex(id)?;
            for (&column, values) in columns.iter().zip(graph.columns()) {
                batch.value(id, column, values.get(vertex).unwrap_or_default())?;
            }
            for arc in edges.arcs(vertex) {
                let (target, weight) = (ids.get(edges.targets()[arc]), edges.weights().map(|weights| weights[arc]));
                match inputs.cells(arc, weight, sink.edge_inputs()) {
                    Ok(cells) => batch.edge_with(id, target, weight, &cells)?,
                    Err(fault) => {
                        let [from, to] = [id, target].map(|end| shown(&end.to_string()));
                        sink.bad_row(fault.within(&format!("the edge from {from} to {to}")))?;
                    }
                }
            }
        }
        batch.finish()
    })
}
