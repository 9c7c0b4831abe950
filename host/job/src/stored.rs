//! Graphs and results that are kept for later jobs and questions, as a server keeps them.

mod excerpt;
mod graph;
mod result;

use std::sync::Arc;

use graphhost_engine::Params;
use graphhost_export::Out;
use graphhost_formats::ColumnChoice;

pub use self::excerpt::{Excerpt, Pick};
pub use self::graph::{Imported, StoredGraph};
pub use self::result::StoredResult;
use crate::input::{id_type, needs, weight_use};
use crate::run::Run;
use crate::stats::Laps;
use crate::{Algorithm, Error, Extras, Phase, Session, Settings, Stats, Watcher};

/// One run on a stored graph.
pub struct StoredJob<'a> {
    /// What runs.
    pub algorithm: &'a Algorithm,
    /// What it took to have that ready, for the [`Stats`].
    pub compile_seconds: f64,
    /// Its parameters.
    pub params: &'a Params,
    /// The graph's files.
    pub graph: &'a StoredGraph,
    /// What importing them found.
    pub imported: &'a Imported,
    /// Where the algorithm's inputs are, if not where the graph's options say.
    pub columns: &'a [ColumnChoice],
    /// How it is run.
    pub settings: &'a Settings,
    /// What else it does.
    pub extras: Extras<'a>,
}

impl StoredJob<'_> {
    /// Runs, and writes what [`StoredResult`] opens.
    pub fn run(&self, session: &Session, watcher: Arc<dyn Watcher>, out: Out) -> Result<Stats, Error> {
        let Self { algorithm, compile_seconds, params, imported, settings, extras, .. } = *self;
        let (manifest, budget, mut laps) = (algorithm.manifest(), session.budget(), Laps::start());
        session.install(|| {
            let needs = needs(manifest, weight_use(manifest.view.weights), true);
            let (graph, summary) = self.graph.load(imported, needs, self.columns, budget)?;
            watcher.loaded(&graph, &summary);
            watcher.phase(Phase::Building);
            let id_type = id_type(&graph, &summary);
            let run = Run { algorithm, compile_seconds, params, settings, extras };
            let (computed, stats) = run.on(graph, &summary, &mut laps, session, &watcher)?;
            watcher.phase(Phase::Writing { to_stream: false });
            result::write(&computed, manifest, id_type, out, budget)?;
            Ok(stats.written(laps.lap()))
        })
    }
}
