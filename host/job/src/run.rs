//! Running an algorithm: from files to a result.

use std::path::PathBuf;
use std::sync::Arc;

use graphhost_engine::Params;
use graphhost_export::{EdgeList, Format, Out};
use graphhost_formats::Summary;
use graphhost_graph::Graph;
use graphhost_stores::WriteMode;

use crate::stats::Laps;
use crate::{
    Algorithm, Carry, Checkpoints, Computed, Error, Extras, Input, Output, Phase, Selection, Session, Settings, Stats,
    Watcher, commit,
};
use graphhost_answer::Outcome;
use graphhost_answer::Traits;
use graphhost_answer::{id_type, kept_weight_use, needs, weight_use};

/// One run of one algorithm on one graph.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// A bundled name, or the path of a component.
    pub algorithm: String,
    /// Each parameter's name and value.
    pub params: Vec<(String, String)>,
    /// The graph.
    pub input: Input,
    /// Where to write the result. With none, it is only returned.
    pub output: Option<Output>,
    /// Where to write the result for each edge.
    pub edge_output: Option<Output>,
    /// Where to write the aggregators' last values, as a table of one row.
    pub aggregator_output: Option<Output>,
    /// What to do about an output's table or records, if they exist. The default is to refuse.
    pub write_mode: Option<WriteMode>,
    /// Write only this many of the vertices, best first.
    pub top: Option<usize>,
    /// The vertex columns to write after the result's.
    pub carry: Carry,
    /// Where to write the [`Stats`] as JSON.
    pub stats: Option<PathBuf>,
    /// How the algorithm is run.
    pub settings: Settings,
    /// Where and when to save the job, so that it can be resumed.
    pub checkpoints: Option<Checkpoints>,
    /// A folder for compiled components, such as [`user_cache`](crate::user_cache).
    pub cache: Option<PathBuf>,
}

/// What a job gave.
pub struct Report {
    /// The results.
    pub computed: Computed,
    /// How the input was understood.
    pub summary: Summary,
    /// What the run took.
    pub stats: Stats,
}

impl Job {
    /// Checks all that can be checked before the input is read, and then runs. A failure changes no file,
    /// and no table in a database that has transactions.
    pub fn run(&self, session: &Session, watcher: Arc<dyn Watcher>) -> Result<Report, Error> {
        session.install(|| self.run_in_pool(session, watcher))
    }

    fn run_in_pool(&self, session: &Session, watcher: Arc<dyn Watcher>) -> Result<Report, Error> {
        let (budget, mut laps) = (session.budget(), Laps::start());
        let algorithm = Algorithm::open(&self.algorithm, self.cache.as_deref(), budget)?;
        let compile_seconds = laps.lap();
        let (manifest, params) = (algorithm.manifest(), &algorithm.parse_params(&self.params)?);
        let plan = self.plan(manifest)?;
        let folder = self.checkpoints.as_ref().map(Checkpoints::open).transpose()?;

        let holds_graph = plan.of_vertices().is_some_and(Selection::holds_graph);
        let store_of_edges = plan.store_of_edges();
        let weights =
            if holds_graph || store_of_edges.is_some() { kept_weight_use } else { weight_use }(manifest.view.weights);
        let needs = needs(manifest, weights, holds_graph || self.carry != Carry::Usual);
        let (graph, summary) = plan.input.load(needs, budget, &watcher)?;
        // What would fail after the run is refused now.
        let format = plan.of_vertices().map_or(Format::Csv, |selection| selection.format);
        self.carry.choose(graph.columns(), format)?;
        if manifest.mutates.is_none() {
            format.check_rows(graph.vertex_count().min(self.top.unwrap_or(usize::MAX)))?;
        }
        let id_type = id_type(&graph, &summary);
        let edges = holds_graph.then(|| EdgeList::new(&graph, budget)).transpose()?;
        let out_edges = store_of_edges.map(|store| store.edges_of(&graph, budget)).transpose()?.flatten();

        let extras = Extras { checkpoints: folder.as_ref(), edge_results: self.edge_output.is_some() };
        let run = Run { algorithm: &algorithm, compile_seconds, params, settings: &self.settings, extras };
        let (computed, stats) = run.on(graph, &summary, &mut laps, session, &watcher)?;
        if folder.is_some() && computed.stopped_early && computed.checkpoints.newest != Some(computed.supersteps) {
            return Err(Error::Failed("the checkpoint at --stop-after could not be written".into()));
        }

        let Computed { results, aggregators, .. } = &computed;
        let outcome = Outcome { results, aggregators, traits: &Traits::of(manifest), id_type };
        let write =
            |selection: &Selection, out: Out| outcome.page(selection, budget)?.write(edges.as_ref(), out, budget);
        let mut staged = Vec::new();
        // Stores come after the files, as some cannot take back what they are sent.
        let then = || {
            staged = plan.stage_stores(outcome, out_edges.as_deref(), budget)?;
            Ok(stats.written(laps.lap()))
        };
        let (files, stats) = plan.stage(&*watcher, write, then)?;
        staged.extend(files);
        budget.check()?;
        if folder.is_some() {
            // A crash must not take the results once their checkpoints are gone.
            staged.iter().try_for_each(|staged| staged.sync())?;
        }
        commit(&staged)?;
        if let Some(Err(error)) = folder.filter(|_| !computed.stopped_early).map(|folder| folder.finish()) {
            watcher.warn(&format!("cannot remove the checkpoints: {error}"));
        }
        Ok(Report { computed, summary, stats })
    }
}

/// The part of a job between reading its graph and writing its result.
pub(crate) struct Run<'a> {
    pub algorithm: &'a Algorithm,
    pub compile_seconds: f64,
    pub params: &'a Params,
    pub settings: &'a Settings,
    pub extras: Extras<'a>,
}

impl Run<'_> {
    /// Gives stats that lack only what writing will take.
    pub fn on(
        &self,
        graph: Graph,
        summary: &Summary,
        laps: &mut Laps,
        session: &Session,
        watcher: &Arc<dyn Watcher>,
    ) -> Result<(Computed, Stats), Error> {
        let Self { algorithm, compile_seconds, params, settings, extras } = *self;
        let (vertices, edges, directed) = (graph.vertex_count(), graph.edge_count(), graph.is_directed());
        let graph = algorithm.prepare(graph, session.budget())?;
        let (weighted, load_seconds) = (graph.view.forward.weights().is_some(), laps.lap());

        watcher.phase(Phase::Computing);
        let computed = algorithm.compute(graph, params, settings, extras, session.budget(), watcher.clone())?;
        let stats = Stats {
            algorithm: algorithm.manifest().name.clone(),
            vertices,
            edges,
            directed,
            weighted,
            skipped_rows: summary.skipped_rows,
            result_rows: computed.rows().count(),
            has_edge_results: !algorithm.manifest().edge_columns.is_empty(),
            edge_result_rows: computed.results.edges.as_ref().map(|edges| edges.rows),
            supersteps: computed.supersteps,
            stopped_early: computed.stopped_early,
            messages: computed.messages,
            aggregators: computed.aggregators.clone(),
            seed: settings.seed,
            shards: settings.shard_count(),
            threads: session.threads(),
            compile_seconds,
            load_seconds,
            compute_seconds: laps.lap(),
            write_seconds: 0.0,
            checkpoints: computed.checkpoints,
            peak_memory_bytes: None,
        };
        Ok((computed, stats))
    }
}
