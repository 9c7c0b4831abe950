//! What the playground's page and its workers say to each other.
//!
//! The page posts `[number, request, blobs]`, with the [`Request`] as JSON. The worker answers `[number, reply, bytes, more]` with
//! any number of [`Reply::Event`]s and then a last one. Questions about a result are the server's, with the server's answers.

use graphhost_api::{Event, InputFlags, JobRequest, Progress, ResultQuery, SubgraphQuery};
use serde::{Deserialize, Serialize};

/// Stepping records every vertex and message, so it is for graphs of up to this many vertices.
pub const MOST_STEPPED_VERTICES: usize = 2_000;

/// Each says what its blobs and its answer are.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// A component, and what to call it. Gives its manifest.
    Describe(String),
    /// Files of edges, so many, and then of vertices. They are parsed when it is known what for.
    Open(usize, InputFlags),
    /// Gives the first rows of the open table.
    Preview,
    /// A component. Gives a [`Ran`].
    Run(Box<JobRequest>),
    /// The same, and records each superstep. Gives a [`Recording`].
    Record(Box<JobRequest>),
    /// Gives the [`Frame`] of a recorded superstep.
    Frame(usize),
    /// Gives the number of rows on all pages, and the bytes of this one.
    Result(ResultQuery),
    /// Gives the bytes of a subgraph, with the last result if that is asked for.
    Subgraph(SubgraphQuery, bool),
    /// Gives the bytes of a CSV file.
    Generate(Recipe),
    /// A subgraph, and places that some of its vertices keep. Gives a [`Scene`], and the ends of its edges as `u32`s.
    Stage(Vec<(String, [f32; 2])>),
    /// Moves the layout on. Gives whether it has settled, and each vertex's place as two `f32`s.
    Advance,
}

/// One message from a worker.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// News of a run.
    Event(Event),
    /// The answer, as JSON.
    Done(String),
    /// Why there is none.
    Failed(String),
}

/// What a run took.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ran {
    /// The supersteps that ran.
    pub supersteps: u64,
    /// The time of all of them, and of gathering the result.
    pub compute_seconds: f64,
}

/// The supersteps of a recorded run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recording {
    /// How the job stood after each.
    pub steps: Vec<Progress>,
    /// Why it holds only the first of the job's supersteps, if it does.
    pub cut_short: Option<String>,
}

/// One recorded superstep.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Frame {
    /// The vertices that ran.
    pub visits: Vec<Visit>,
    /// The messages that they sent, before any combining.
    pub sent: Vec<Letter>,
    /// Those of the superstep before, which arrive in this one.
    pub arrived: Vec<Letter>,
    /// The result if the job ended here, as JSON rows.
    pub rows: String,
}

/// What one vertex saw and did.
#[derive(Clone, Serialize, Deserialize)]
pub struct Visit {
    /// Its id.
    pub vertex: String,
    /// Each label, such as `after`, and a line about it.
    pub lines: Vec<(String, String)>,
}

/// One message on its way.
#[derive(Clone, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct Letter {
    pub from: String,
    pub to: String,
    pub text: String,
}

/// A row of a table, with its columns in order.
#[derive(Clone, Serialize, Deserialize)]
pub struct Row<T>(
    #[serde(
        with = "graphhost_engine::by_name",
        bound(serialize = "T: Serialize", deserialize = "T: Deserialize<'de>")
    )]
    pub Vec<(String, T)>,
);

/// The vertices that are drawn.
#[derive(Serialize, Deserialize)]
pub struct Scene<Rows> {
    /// Whether edges lead one way.
    pub directed: bool,
    /// Whether the graph has more than is drawn.
    pub truncated: bool,
    /// A [`Row`] for each, which starts with its id.
    pub vertices: Rows,
}

/// A graph to make up.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Recipe {
    /// Its shape.
    pub kind: Kind,
    /// About how many vertices it has.
    pub vertices: u32,
    /// The source of its randomness.
    pub seed: u64,
}

/// The shapes of [`Recipe`]s.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Kind {
    Communities,
    Kronecker,
    Uniform,
    Grid,
    Tree,
    Cycle,
}
