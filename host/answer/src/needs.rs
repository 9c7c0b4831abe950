//! How an algorithm's manifest decides the way that its input is read.

use graphhost_contract::Manifest;
use graphhost_contract::manifest::{InputColumn, InputKind, Weights};
use graphhost_export::IdType;
use graphhost_formats::{Needs, Property, Summary, WeightUse};
use graphhost_graph::{ColumnKind, Graph};

/// What one algorithm needs of a graph. It `carries` if it may write out vertex columns other than `name`.
pub fn needs(manifest: &Manifest, weights: WeightUse, carries: bool) -> Needs {
    let [of_vertices, of_edges] =
        [&manifest.vertex_inputs, &manifest.edge_inputs].map(|inputs| inputs.iter().map(property).collect());
    Needs { weights, of_vertices, of_edges, carries }
}

/// What an algorithm makes of weights.
pub fn weight_use(weights: Weights) -> WeightUse {
    match weights {
        Weights::Unused => WeightUse::Unused,
        Weights::Signed => WeightUse::Signed,
        Weights::Strengths => WeightUse::Strengths,
        Weights::Lengths => WeightUse::Lengths,
    }
}

/// An output that holds the edges keeps their weights, even if the algorithm has no use for them.
pub fn kept_weight_use(weights: Weights) -> WeightUse {
    if weights == Weights::Unused { WeightUse::Signed } else { weight_use(weights) }
}

/// What to read for one input.
pub fn property(InputColumn { name, kind, optional, .. }: &InputColumn) -> Property {
    let kind = match kind {
        InputKind::Integer => ColumnKind::Integer,
        InputKind::Float => ColumnKind::Float,
        InputKind::Boolean => ColumnKind::Boolean,
        InputKind::Text => ColumnKind::Text,
    };
    Property { name: name.clone(), kind, optional: *optional }
}

/// Ids that came in a typed column of strings stay strings, even if they are all digits.
pub fn id_type(graph: &Graph, summary: &Summary) -> IdType {
    let came_as_strings = summary.is_typed() && !graph.ids().is_typed();
    if came_as_strings { IdType::Text } else { IdType::Narrowest }
}
