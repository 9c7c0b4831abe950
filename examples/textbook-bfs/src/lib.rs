//! Breadth-first search as it is taught, with nothing declared for speed.

use graphhost_sdk::{Algorithm, Vertex, VertexId, algorithm};

/// Counts the fewest edges from a source, one ring of neighbours a superstep.
#[algorithm(name = "textbook-bfs", start = source, columns(depth = "Edges from the source"))]
struct Bfs {
    /// Where the search starts
    source: VertexId,
}

impl Algorithm for Bfs {
    type State = Option<u32>;
    type Message = u32;
    type Row = Option<u32>;

    fn compute(&self, vertex: &mut Vertex<Self>) {
        // The first message to arrive came by a shortest path.
        if vertex.state.is_none() {
            let depth = vertex.messages().min().unwrap_or(0);
            vertex.state = Some(depth);
            vertex.broadcast(depth + 1);
        }
        vertex.vote_to_halt();
    }

    fn output(&self, depth: Option<u32>) -> Option<u32> {
        depth
    }
}
