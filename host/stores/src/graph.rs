//! Records as a graph: one for each edge, or one for each vertex with its edges inside.

mod read;
mod write;

pub use self::read::Records;
pub use self::write::RecordOutput;
use crate::{Field, Type};

/// In Giraph's edge records an edge leads from `vertexInId` to `vertexOutId`.
const ENDS: [[&str; 2]; 4] = [["vertexInId", "vertexOutId"], ["source", "target"], ["src", "dst"], ["from", "to"]];
const WEIGHTS: [&str; 3] = ["weight", "edgeWeight", "edgeValue"];
const VERTEX_IDS: [&str; 2] = ["vertexId", "id"];
const TARGETS: [&str; 5] = ["vertexId", "target", "dst", "to", "id"];

/// The first field that has one of these names.
fn named(fields: &[Field], names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| fields.iter().position(|field| field.name.eq_ignore_ascii_case(name)))
}

/// Whether a graph would silently be another without this field.
pub(crate) fn shapes_graph(field: &Field) -> bool {
    let mut names = ENDS.as_flattened().iter().chain(&WEIGHTS).chain(&["edges"]);
    names.any(|name| field.name.eq_ignore_ascii_case(name))
}

fn ends(fields: &[Field]) -> Option<[usize; 2]> {
    ENDS.iter().find_map(|&[source, target]| Some([named(fields, &[source])?, named(fields, &[target])?]))
}

/// How a vertex's record holds its edges.
#[derive(Clone)]
enum Nested {
    /// A map from each target to the weight.
    Weights,
    /// An array of targets.
    Targets,
    /// An array of records with these fields.
    Records { target: String, weight: Option<String> },
}

/// The field of this name, if it can hold a vertex's edges.
fn nested(fields: &[Field], name: &str) -> Option<(usize, Nested)> {
    let field = named(fields, &[name])?;
    let nested = match &fields[field].kind {
        Type::Map(weight) => weight.column_kind().map(|_| Nested::Weights)?,
        Type::List(item) if let Type::Record(inner) = &**item => {
            let name = |names| named(inner, names).map(|at| inner[at].name.clone());
            Nested::Records { target: name(&TARGETS)?, weight: name(&WEIGHTS) }
        }
        Type::List(target) => target.column_kind().map(|_| Nested::Targets)?,
        _ => return None,
    };
    Some((field, nested))
}
