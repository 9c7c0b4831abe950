//! What the server keeps besides jobs, and its errors.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::InputFlags;

/// An algorithm.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Algorithm {
    /// The SHA-256 of the component.
    pub id: String,
    /// The name in its manifest.
    pub name: String,
    /// Whether it comes with the server, so that a job can ask for it by name.
    pub bundled: bool,
    /// Whether every token may use it.
    pub shared: bool,
    /// Whether this token uploaded it.
    pub own: bool,
    /// The size of the component.
    pub bytes: u64,
    /// When it was uploaded, as in RFC 3339.
    pub created_at: Option<String>,
    /// Its parameters, inputs and columns.
    #[schema(value_type = Object)]
    pub manifest: Box<RawValue>,
}

/// A graph.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Graph {
    /// A hash of its files' bytes and extensions, and of its flags.
    pub id: String,
    /// The name of its first file.
    pub name: String,
    /// The number of vertices.
    pub vertices: usize,
    /// The number of edges. An undirected edge counts once.
    pub edges: usize,
    /// Whether edges lead one way.
    pub directed: bool,
    /// The format that the edges were read as.
    pub format: String,
    /// Where the weights are, if there are any.
    pub weights: Option<String>,
    /// Why some algorithms, or all, cannot use them. Their jobs will fail.
    pub weights_fault: Option<String>,
    /// The vertices' columns.
    pub vertex_columns: Vec<String>,
    /// The edges' columns besides their ends and weights.
    pub edge_columns: Vec<String>,
    /// What was assumed or skipped.
    pub notes: Vec<String>,
    /// How it was read.
    pub flags: InputFlags,
    /// Whether every token may use it.
    pub shared: bool,
    /// Whether this token uploaded it.
    pub own: bool,
    /// What it takes on the server's disk.
    pub bytes: u64,
    /// When it was uploaded, as in RFC 3339.
    pub created_at: String,
}

/// What one token may use. Null is no limit but the server's.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Quota {
    /// The bytes of its algorithms, graphs and results together.
    pub storage: Option<u64>,
    /// Its jobs that are queued or running.
    pub jobs: Option<usize>,
    /// The places that its running jobs may take.
    pub running: Option<usize>,
    /// The memory budget of one job, in bytes.
    pub memory: Option<usize>,
}

/// The token that a request came with.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Account {
    /// Its name, which is `operator` for the server's own.
    pub name: String,
    /// What it may use.
    pub quota: Quota,
    /// The bytes that it has stored.
    pub stored: u64,
}

/// An error, as in RFC 9457.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: the status says what kind of problem it is.
    pub r#type: String,
    /// The status in words.
    pub title: String,
    /// The HTTP status.
    pub status: u16,
    /// The cause and the fix, in the command line's words.
    pub detail: String,
}
