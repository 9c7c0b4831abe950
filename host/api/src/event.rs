//! What a job tells as it runs.

use graphhost_engine::{Aggregate, by_name, guest_text};
use graphhost_formats::Summary;
use graphhost_graph::Graph;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Standing;

/// One server-sent event, whose name is its `type`. Its text may be the algorithm's or the graph's: show it as text.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// The state has changed. A final state ends the stream.
    State(Standing),
    /// The graph is open.
    Loaded(Loaded),
    /// A part of the run begins.
    Phase {
        /// Which.
        phase: Phase,
    },
    /// A superstep has ended. A slow listener misses some of these, and nothing else.
    Progress(Progress),
    /// A line from the algorithm.
    Log {
        /// The line.
        text: String,
    },
    /// The traced vertex has run.
    Trace {
        /// Its state and its messages.
        text: String,
    },
    /// The job goes on from a checkpoint.
    Resumed {
        /// The supersteps that had run.
        superstep: u64,
    },
    /// Something that the job goes on in spite of.
    Warning {
        /// What.
        text: String,
    },
}

impl Event {
    /// Its `type`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::State(_) => "state",
            Self::Loaded(_) => "loaded",
            Self::Phase { .. } => "phase",
            Self::Progress(_) => "progress",
            Self::Log { .. } => "log",
            Self::Trace { .. } => "trace",
            Self::Resumed { .. } => "resumed",
            Self::Warning { .. } => "warning",
        }
    }
}

/// A part of a run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// Making the algorithm's view of the graph.
    Building,
    /// Running supersteps.
    Computing,
    /// Storing the result.
    Writing,
}

/// A graph as one job reads it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Loaded {
    /// The number of vertices.
    pub vertices: usize,
    /// The number of edges. An undirected edge counts once.
    pub edges: usize,
    /// Whether edges lead one way.
    pub directed: bool,
    /// Whether the algorithm is given weights.
    pub weighted: bool,
    /// The format of the edges.
    pub format: String,
    /// The number of files that they came from.
    pub files: usize,
    /// Where the weights are, if there are any.
    pub weights: Option<String>,
    /// What was assumed or skipped.
    pub notes: Vec<String>,
}

impl Loaded {
    /// Describes a graph that has just been read.
    pub fn of(graph: &Graph, summary: &Summary) -> Self {
        Self {
            vertices: graph.vertex_count(),
            edges: graph.edge_count(),
            directed: graph.is_directed(),
            weighted: graph.is_weighted(),
            format: summary.origin().into(),
            files: summary.files,
            weights: summary.weights.clone(),
            notes: summary.notes.clone(),
        }
    }
}

/// How far a job has come.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    /// The number of supersteps that have run.
    pub superstep: u64,
    /// The vertices that ran in the last one.
    pub active: u64,
    /// The messages that all of them have sent, before combining.
    pub messages: u64,
    /// Each aggregator's value. A text is cut to 2,000 bytes.
    #[serde(with = "by_name")]
    #[schema(value_type = Object)]
    pub aggregators: Vec<(String, Aggregate)>,
}

impl Progress {
    /// A copy in which no text is long.
    pub fn shortened(aggregators: &[(String, Aggregate)]) -> Vec<(String, Aggregate)> {
        let short = |(name, value): &(String, Aggregate)| match value {
            Aggregate::Text(text) => (name.clone(), Aggregate::Text(guest_text(text.as_bytes()))),
            other => (name.clone(), other.clone()),
        };
        aggregators.iter().map(short).collect()
    }
}

impl From<&graphhost_engine::Progress> for Progress {
    fn from(progress: &graphhost_engine::Progress) -> Self {
        let graphhost_engine::Progress { superstep, active, messages, ref aggregators } = *progress;
        Self { superstep, active, messages, aggregators: Self::shortened(aggregators) }
    }
}
