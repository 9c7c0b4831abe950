//! Shortest paths as in the Pregel paper (Malewicz and others, 2010), with a message on each edge.

use graphhost_sdk::{Algorithm, Vertex, VertexId, algorithm};

/// Finds the least total weight from a source, by passing on each shorter path as it is found.
#[algorithm(
    name = "textbook-sssp",
    view(weights = lengths),
    reads(neighbours, weights),
    start = source,
    columns(distance = "The length of a shortest path")
)]
struct Sssp {
    /// Where the paths start
    source: VertexId,
}

impl Algorithm for Sssp {
    type State = Option<f64>;
    type Message = f64;
    type Row = Option<f64>;

    fn compute(&self, vertex: &mut Vertex<Self>) {
        // Only the source runs without a message.
        let offer = vertex.messages().reduce(f64::min).unwrap_or(0.0);
        if vertex.state.is_none_or(|known| offer < known) {
            vertex.state = Some(offer);
            for edge in vertex.edges() {
                vertex.send(edge.neighbour, offer + edge.weight);
            }
        }
        vertex.vote_to_halt();
    }

    fn output(&self, distance: Option<f64>) -> Option<f64> {
        distance
    }
}
