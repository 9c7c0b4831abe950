//! Graphs and results that are kept for later jobs and questions, as a server keeps them.

mod graph;
mod result;

use std::sync::Arc;

use graphhost_engine::Params;
use graphhost_export::{IdType, Out};
use graphhost_formats::ColumnChoice;

pub use self::graph::{Imported, StoredGraph};
use self::result::Basis;
pub use self::result::StoredResult;
use crate::run::Run;
use crate::stats::Laps;
use crate::{Algorithm, Error, Extras, Phase, Session, Settings, Stats, Watcher};
use graphhost_answer::{id_type, kept_weight_use, needs, weight_use};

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
    /// Read the graph as for an output that holds its edges, and keep them with the result.
    pub keep_edges: bool,
    /// What else it does.
    pub extras: Extras<'a>,
}

impl StoredJob<'_> {
    /// Runs, and writes what [`StoredResult`] opens.
    pub fn run(&self, session: &Session, watcher: Arc<dyn Watcher>, out: Out) -> Result<Stats, Error> {
        let Self { algorithm, compile_seconds, params, imported, settings, extras, .. } = *self;
        let (manifest, budget, mut laps) = (algorithm.manifest(), session.budget(), Laps::start());
        session.install(|| {
            let needs = needs(
                manifest,
                if self.keep_edges { kept_weight_use } else { weight_use }(manifest.view.weights),
                true,
            );
            let (graph, summary) = self.graph.load(imported, needs, self.columns, budget)?;
            watcher.loaded(&graph, &summary);
            watcher.phase(Phase::Building);
            let (directed, ids_stay_text) = (graph.is_directed(), id_type(&graph, &summary) == IdType::Text);
            let basis = Basis { directed, ids_stay_text, is_as_imported: imported.is_read_as(&summary) };
            let edges = self.keep_edges.then(|| graph.edges(budget)).transpose()?;
            let run = Run { algorithm, compile_seconds, params, settings, extras };
            let (computed, stats) = run.on(graph, &summary, &mut laps, session, &watcher)?;
            watcher.phase(Phase::Writing { to_stream: false });
            result::write(&computed, manifest, (basis, edges.as_deref()), out, budget)?;
            Ok(stats.written(laps.lap()))
        })
    }
}
