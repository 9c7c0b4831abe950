//! Connected components as they are taught. It takes as many supersteps as the graph is wide.

use graphhost_sdk::{Algorithm, Vertex, VertexId, algorithm};

/// Finds connected components by passing on the smallest label that each vertex has seen.
#[algorithm(name = "textbook-wcc", view(edges = both), columns(component = "The smallest id in the component"))]
struct Wcc;

impl Algorithm for Wcc {
    type State = Option<VertexId>;
    type Message = VertexId;
    type Row = VertexId;

    fn compute(&self, vertex: &mut Vertex<Self>) {
        let smallest = vertex.messages().fold(vertex.id(), VertexId::min);
        if vertex.state.is_none_or(|label| smallest < label) {
            vertex.state = Some(smallest);
            vertex.broadcast(smallest);
        }
        vertex.vote_to_halt();
    }

    fn output(&self, label: Option<VertexId>) -> VertexId {
        label.unwrap_or_default()
    }
}
