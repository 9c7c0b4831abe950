//! `.ghg`, graphhost's own graph file, which is used in place. `docs/ghg.md` is its specification.
//!
//! Every later release must open what this one writes: fields may be added, but none may change its meaning.

mod columns;
mod open;
mod pour;
mod result;
mod sections;
mod write;

use graphhost_graph::{ColumnKind, Direction, Order, ViewSpec};
use serde::{Deserialize, Serialize};

pub(crate) use self::open::read;
pub use self::result::ResultFile;
pub use self::write::{USUAL_VIEW, pour_ghg, write_ghg};

const _: () = assert!(cfg!(target_endian = "little"), "sections are used in place, and are little-endian");

/// A kind of file that is made of sections and a table of them.
#[derive(Clone, Copy)]
struct Container {
    extension: &'static str,
    /// As in PNG, these bytes show a transfer that dropped the eighth bit or changed line ends.
    magic: [u8; 8],
    version: u32,
}

const GRAPH: Container = Container { extension: ".ghg", magic: *b"\x89GHG\r\n\x1a\n", version: 1 };
/// Of the views. One of another layout is passed over, and built again when it is needed.
const LAYOUT: u32 = 1;
/// The magic and the version.
const HEADER_BYTES: usize = 12;
/// The length and the checksum of the table, and the magic again.
const TRAILER_BYTES: usize = 16;
const MOST_TABLE_BYTES: usize = 16 << 20;

/// What the file holds, and where. It is stored as JSON.
#[derive(Serialize, Deserialize)]
struct Table {
    vertices: u64,
    directed: bool,
    /// Lets a job that cannot use negative weights refuse at once. `None` if there are no weights.
    negative_weights: Option<bool>,
    typed_ids: bool,
    ids: Ids,
    columns: Vec<Column>,
    /// Each edge once.
    edges: Lists,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    edge_columns: Option<EdgeColumns>,
    /// Each is read only if its `layout` is known.
    views: Vec<serde_json::Value>,
}

/// An array of numbers.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Section {
    start: u64,
    bytes: u64,
    crc32: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Ids {
    Integers(Section),
    LongIntegers(Strings),
    Texts(Strings),
}

#[derive(Serialize, Deserialize)]
struct Strings {
    offsets: Section,
    text: Section,
}

#[derive(Serialize, Deserialize)]
struct Column {
    name: String,
    #[serde(with = "Kind")]
    kind: ColumnKind,
    values: Strings,
}

#[derive(Serialize, Deserialize)]
struct EdgeColumns {
    columns: Vec<EdgeColumn>,
    /// The distinct texts of all the columns.
    texts: Strings,
}

/// A kind and a value for each edge.
#[derive(Serialize, Deserialize)]
struct EdgeColumn {
    name: String,
    kinds: Section,
    values: Section,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ColumnKind", rename_all = "snake_case")]
enum Kind {
    Text,
    Integer,
    Float,
    Boolean,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Lists {
    offsets: Section,
    targets: Section,
    weights: Option<Section>,
    directions: Option<Section>,
}

#[derive(Serialize, Deserialize)]
struct View {
    layout: u32,
    /// The lists hold in-edges as well as out-edges of a directed graph.
    both: bool,
    /// It is right for a job that wants self-loops and repeats, for one that does not, or for either.
    complete: bool,
    simple: bool,
    /// The ordinal of each vertex, hubs first. Without it, vertices are in id order.
    ordinals: Option<Section>,
    forward: Lists,
    /// `None` if it is the same as `forward`.
    backward: Option<Lists>,
}

impl View {
    /// Whether it has all that `spec` asks for. Weights and directions that are not wanted can be left aside.
    fn serves(&self, spec: ViewSpec) -> bool {
        self.both == (spec.direction == Direction::Both)
            && if spec.simple { self.simple } else { self.complete }
            && self.ordinals.is_some() == (spec.order == Order::HubsFirst)
            && (self.forward.weights.is_some() || !spec.weights)
            && (self.forward.directions.is_some() || !spec.directions)
    }
}
