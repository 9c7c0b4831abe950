//! A part of a graph that is small enough to draw, with its results.

use std::collections::HashSet;

use graphhost_export::{Format, Out, Sheet, write_sheet};
use graphhost_formats::USUAL_VIEW;
use graphhost_graph::{Budget, Buffer, Column, Graph, Ids, Stop, Table, Values, View};

use crate::outcome::find_vertices;
use crate::{Carry, Error, Outcome, Part, Selection};

/// How to choose vertices.
#[derive(Clone, Debug)]
pub enum Pick {
    /// These, and those within so many hops either way. The nearest come first, and then hubs.
    Around {
        /// Each is an id or else a comma-separated list.
        ids: Vec<String>,
        /// How far to go.
        hops: u32,
    },
    /// The best by the result.
    Top,
    /// The ends of random edges, which keeps the sample from falling apart as random vertices would.
    Sample {
        /// The source of the randomness.
        seed: u64,
    },
}

/// Some vertices and the edges between them.
#[derive(Clone, Debug)]
pub struct Excerpt {
    /// Which vertices.
    pub pick: Pick,
    /// The most vertices.
    pub vertices: usize,
    /// The most edges. Those between the vertices that were chosen first are kept.
    pub edges: usize,
}

impl Excerpt {
    /// Writes a JSON object with `directed`, `truncated`, and the tables `vertices` and `edges`.
    pub fn write(&self, graph: &Graph, result: Option<Outcome>, out: Out, budget: &Budget) -> Result<(), Error> {
        let (view, ids) = (graph.view(USUAL_VIEW, budget)?, graph.ids());
        // One more than is wanted shows whether the limit cut anything off.
        let mut chosen = self.choose(&view, ids, result, self.vertices + 1, budget)?;
        let mut truncated = chosen.len() > self.vertices;
        chosen.truncate(self.vertices);
        // An algorithm that changes the graph has other rows, and none for what it removed.
        let row_of = |ordinal: u32| match result {
            Some(outcome) => {
                same_vertex(ordinal, ids, &outcome.results.vertices.ids).filter(|&row| outcome.exists(row))
            }
            None => Some(ordinal),
        };
        let found = chosen.into_iter().filter_map(|number| Some((number, row_of(view.ordinal_of(number))?)));
        let (chosen, rows): (Vec<_>, Vec<_>) = found.unzip();
        let mut edges = edges_between(&chosen, &view, self.edges + 1, budget)?;
        truncated |= edges.len() > self.edges;
        edges.truncate(self.edges);

        let vertices = match result {
            Some(result) => result.vertex_sheet(&Carry::All, Format::Json)?,
            None => Sheet::of_vertices(ids).carrying(graph.columns()),
        };
        write!(out, "{{\"directed\":{},\"truncated\":{truncated},\"vertices\":", view.directed)?;
        write_sheet(&vertices.only(&rows), Format::Json, out, budget)?;
        out.write_all(b",\"edges\":")?;
        write_sheet(&Sheet::of_edges(ids, &edge_table(&edges, &view, budget)?), Format::Json, out, budget)?;
        Ok(out.write_all(b"}\n")?)
    }

    /// The numbers that the view has for up to `count` vertices.
    fn choose(
        &self,
        view: &View,
        ids: &Ids,
        result: Option<Outcome>,
        count: usize,
        budget: &Budget,
    ) -> Result<Vec<u32>, Error> {
        let mut chosen = Chosen { order: Vec::new(), seen: HashSet::new(), room: count };
        match (&self.pick, result) {
            (Pick::Around { ids: texts, hops }, _) => {
                chosen.add(find_vertices(texts, ids)?.into_iter().map(|ordinal| view.number_of(ordinal)));
                let mut reached = 0;
                for _ in 0..(*hops as usize).min(count) {
                    let frontier = chosen.order[reached..].to_vec();
                    reached = chosen.order.len();
                    let lists = frontier
                        .iter()
                        .flat_map(|&from| [&view.forward, &view.backward].map(|lists| lists.neighbours(from)));
                    chosen.add(lists.flatten().copied());
                }
            }
            (Pick::Top, Some(result)) => {
                let selection = Selection { top: Some(count), ..Selection::whole(Part::Vertices, Format::Json) };
                let (page, own) = (result.page(&selection, budget)?, &result.results.vertices.ids);
                let rows = page.rows.as_deref().unwrap_or_default().iter();
                chosen.add(rows.filter_map(|&row| same_vertex(row, own, ids)).map(|ordinal| view.number_of(ordinal)));
            }
            // The view numbers hubs first.
            (Pick::Top, None) => chosen.add(0..view.vertex_count() as u32),
            (Pick::Sample { seed }, _) => {
                let (mut random, lists) = (fastrand::Rng::with_seed(*seed), &view.forward);
                let edge = |_| {
                    let arc = random.u64(..lists.arc_count() as u64);
                    [lists.offsets().partition_point(|&start| start <= arc) as u32 - 1, lists.targets()[arc as usize]]
                };
                chosen.add((0..lists.arc_count().min(4 * count)).flat_map(edge));
                chosen.add(0..view.vertex_count() as u32);
            }
        }
        Ok(chosen.order)
    }
}

struct Chosen {
    order: Vec<u32>,
    seen: HashSet<u32>,
    room: usize,
}

impl Chosen {
    fn add(&mut self, vertices: impl Iterator<Item = u32>) {
        let room = self.room - self.order.len();
        self.order.extend(vertices.filter(|&vertex| self.seen.insert(vertex)).take(room));
    }
}

fn same_vertex(ordinal: u32, from: &Ids, to: &Ids) -> Option<u32> {
    to.find(&from.get(ordinal).to_string())
}

type Edge = ([u32; 2], Option<f64>);

/// Up to `count` edges: those from each vertex in turn to itself and to the vertices before it, either way.
fn edges_between(chosen: &[u32], view: &View, count: usize, budget: &Budget) -> Result<Vec<Edge>, Stop> {
    let (mut is_earlier, mut edges) = (Buffer::<u8>::zeroed(view.vertex_count(), budget)?, Vec::new());
    for &vertex in chosen {
        let incoming = view.directed.then_some((&view.backward, true));
        for (lists, is_turned) in incoming.into_iter().chain([(&view.forward, false)]) {
            // A self-loop is found once, among the out-edges.
            is_earlier[vertex as usize] = u8::from(!is_turned);
            let (targets, is_earlier) = (lists.targets(), &*is_earlier);
            let arcs = lists.arcs(vertex).filter(|&arc| is_earlier[targets[arc] as usize] != 0);
            let edge = |arc: usize| {
                let ends = if is_turned { [targets[arc], vertex] } else { [vertex, targets[arc]] };
                (ends, lists.weights().map(|weights| weights[arc]))
            };
            edges.extend(arcs.take(count - edges.len()).map(edge));
        }
    }
    Ok(edges)
}

fn edge_table(edges: &[Edge], view: &View, budget: &Budget) -> Result<Table, Stop> {
    let column = |name: &str, values| Column { name: name.into(), values, present: None };
    let mut columns = Vec::new();
    for (end, name) in ["source", "target"].into_iter().enumerate() {
        let ordinals = edges.iter().map(|(ends, _)| view.ordinal_of(ends[end])).collect();
        columns.push(column(name, Values::Vertices(Buffer::from_vec(ordinals, budget)?)));
    }
    if view.forward.weights().is_some() {
        let weights = edges.iter().filter_map(|&(_, weight)| weight).collect();
        columns.push(column("weight", Values::Floats(Buffer::from_vec(weights, budget)?)));
    }
    Ok(Table { rows: edges.len(), columns })
}
