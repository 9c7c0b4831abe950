//! What a job is given, and what is worked out from that once.

use std::sync::Arc;

use graphhost_contract::{Block, Fold, Manifest};
use graphhost_graph::{Budget, Vertices, View};

use crate::store::Layout;
use crate::{Arguments, Inputs, Reply};

/// Enough to hide the cost of a call, and few enough to stay in cache.
const BLOCK_ROWS: usize = 2048;
pub(crate) const BLOCK_BYTES: usize = 256 << 10;

/// An algorithm's manifest and all that it runs on. Cloning shares it.
#[derive(Clone)]
pub struct Setup {
    /// From [`Manifest::parse`].
    pub manifest: Arc<Manifest>,
    /// The one that [`view_spec`](crate::view_spec) names for the manifest.
    pub view: View,
    /// The graph's ids.
    pub vertices: Arc<Vertices>,
    /// The columns that the algorithm reads.
    pub inputs: Inputs,
    /// Its parameters.
    pub arguments: Arguments,
    /// How to run it.
    pub options: Options,
}

/// How to run an algorithm.
#[derive(Clone, Default)]
pub struct Options {
    /// When to stop.
    pub limits: Limits,
    /// The source of its randomness.
    pub seed: u64,
    /// Give it at most this many vertices a call, if that is fewer than usual.
    pub block_rows: Option<usize>,
    /// A vertex to watch.
    pub trace: Option<Trace>,
}

/// How many supersteps a job may take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// Fail if there would be more than this many. By default 100,000 and ten for each vertex.
    pub max_supersteps: Option<u64>,
    /// End, with the result so far, after this many.
    pub stop_after: Option<u64>,
}

/// A vertex to watch, and who watches it.
#[derive(Clone)]
pub struct Trace {
    /// The user's id. After a contraction it stands for the group that the vertex is in. `None` is every vertex.
    pub id: Option<String>,
    /// Who is told.
    pub tracer: Arc<dyn Tracer>,
}

/// Sees a vertex run. It is run alone for this, and again in its usual block, so that watching changes no result.
pub trait Tracer: Send + Sync {
    /// A block of one row, the reply as far as it came, and the view that it ran on. Nothing in the reply has been checked.
    fn visit(&self, block: &Block, reply: &Reply, view: &View, id_of: &dyn Fn(u32) -> String);
}

/// All that stays the same while a job runs.
pub(crate) struct Job {
    pub setup: Setup,
    pub layout: Arc<Layout>,
    pub budget: Budget,
    pub block_rows: usize,
    /// Whether an aggregator shows the order in which vertices run.
    pub shows_order: bool,
    /// This engine's place among those that share the job, and their number.
    pub shard: (usize, usize),
}

impl Job {
    pub fn new(setup: Setup, layout: Layout, shard: (usize, usize), budget: &Budget) -> Self {
        let Manifest { state_bytes, aggregators, text_aggregators, .. } = &*setup.manifest;
        let fitting = BLOCK_BYTES / state_bytes.unwrap_or(0).max(1);
        let block_rows = fitting.min(setup.options.block_rows.unwrap_or(usize::MAX)).clamp(1, BLOCK_ROWS);
        let shows_order = !text_aggregators.is_empty() || aggregators.iter().any(|one| one.fold == Fold::Overwrite);
        Self { setup, layout: Arc::new(layout), budget: budget.clone(), block_rows, shows_order, shard }
    }

    #[inline]
    pub fn manifest(&self) -> &Manifest {
        &self.setup.manifest
    }

    /// The size of the messages that are sent in a phase, unless they are framed.
    #[inline]
    pub fn message_bytes(&self, phase: u32) -> Option<usize> {
        self.manifest().messages_of(phase).and_then(|messages| messages.bytes)
    }
}
