//! Running an algorithm on a graph that has been loaded.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use graphhost_contract::Block;
use graphhost_engine::{
    Aggregate, Crew, Decoder, Ending, Engine, Error, Guest, Options, Params, Progress, Reply, Results, Setup, Trace,
    Tracer, on_shards,
};
use graphhost_graph::{Budget, View};
use graphhost_sandbox::{GuestLimits, Log};
use rayon::ThreadPoolBuilder;

use crate::checkpoint::{CheckpointFolder, CheckpointStats, Keeper};
use crate::{Algorithm, Observer, Prepared};

const PROGRESS_EVERY: Duration = Duration::from_millis(50);

/// The limits of a run, besides its budget. Each that is `None` has its default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// Fail if there would be more supersteps than this.
    pub max_supersteps: Option<u64>,
    /// End, with the result so far, after this many supersteps.
    pub stop_after: Option<u64>,
    /// The time for one call to the guest, before it is scaled to the call's input.
    pub call_timeout: Option<Duration>,
    /// The memory of one instance of the guest.
    pub guest_memory: Option<usize>,
}

/// How to run an algorithm, besides its parameters.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The limits on the algorithm.
    pub limits: Limits,
    /// The source of all its randomness.
    pub seed: u64,
    /// Divide the vertices between so many engines, which share the threads and talk only by exchanging bytes.
    pub shards: Option<NonZeroUsize>,
    /// The id of a vertex whose every superstep goes to [`Observer::trace`].
    pub trace: Option<String>,
}

impl Settings {
    pub(crate) fn shard_count(&self) -> usize {
        self.shards.map_or(1, NonZeroUsize::get)
    }

    pub(crate) fn check_checkpoints(&self, wanted: bool) -> Result<(), Error> {
        if wanted && self.shard_count() > 1 {
            return Err(Error::Usage(
                "a job on several shards has no checkpoints; drop --shards or --checkpoint".into(),
            ));
        }
        Ok(())
    }
}

/// What a run does besides giving a result for each vertex.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras<'a> {
    /// Save the job there, and perhaps go on from there.
    pub checkpoints: Option<&'a CheckpointFolder>,
    /// Give the result for each edge too, if the algorithm has one.
    pub edge_results: bool,
}

/// What a run gave.
pub struct Computed {
    /// A row for each vertex, and perhaps for each edge.
    pub results: Results,
    /// The number of supersteps that ran, those before a checkpoint included.
    pub supersteps: u64,
    /// The messages that were sent, before combining.
    pub messages: u64,
    /// Each aggregator's name and last value.
    pub aggregators: Vec<(String, Aggregate)>,
    /// Whether [`Limits::stop_after`] ended the run.
    pub stopped_early: bool,
    /// What checkpoints took.
    pub checkpoints: CheckpointStats,
}

impl Computed {
    /// The rows of the vertices that exist at the end.
    pub fn rows(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.results.table.rows as u32).filter(|&row| self.exists(row))
    }

    pub(crate) fn exists(&self, row: u32) -> bool {
        self.results.existing.as_ref().is_none_or(|existing| existing[row as usize] != 0)
    }
}

impl Algorithm {
    /// Runs on the current rayon pool, on a graph that this algorithm has [prepared](Self::prepare).
    pub fn compute(
        &self,
        graph: Prepared,
        params: &Params,
        settings: &Settings,
        Extras { checkpoints, edge_results }: Extras,
        budget: &Budget,
        observer: Arc<dyn Observer>,
    ) -> Result<Computed, Error> {
        settings.check_checkpoints(checkpoints.is_some())?;
        let setup = self.setup(graph, params, settings, &observer)?;
        let (vertices, listener) = (setup.view.vertex_count(), observer.clone());
        let log: Log = Arc::new(move |text| listener.log(text));
        let crew = |threads| Box::new(self.instances(threads, &settings.limits, vertices, budget, &log)) as _;
        let keeper = checkpoints.map(|folder| Keeper::new(folder, self.fingerprint, setup.clone(), &*observer));
        run(setup, settings.shard_count(), &crew, keeper, edge_results, budget, &*observer)
    }

    pub(crate) fn setup(
        &self,
        Prepared { view, vertices, inputs }: Prepared,
        params: &Params,
        settings: &Settings,
        observer: &Arc<dyn Observer>,
    ) -> Result<Setup, Error> {
        let manifest = self.program.manifest().clone();
        let arguments = params.resolve(|id| vertices.ids.find(id).map(|ordinal| view.number_of(ordinal)))?;
        let trace = settings.trace.clone().map(|id| {
            // An algorithm that adds vertices may yet add this one.
            if manifest.mutates.is_none() && vertices.ids.find(&id).is_none() {
                return Err(Error::Usage(format!("--trace names `{id}`, which is not a vertex of the graph")));
            }
            let decoder = Decoder::new(manifest.clone(), vertices.clone());
            Ok(Trace { id: Some(id), tracer: Arc::new(Narrator { decoder, observer: observer.clone() }) })
        });
        let Limits { max_supersteps, stop_after, .. } = settings.limits;
        let limits = graphhost_engine::Limits { max_supersteps, stop_after };
        let options = Options { limits, seed: settings.seed, trace: trace.transpose()?, ..Options::default() };
        Ok(Setup { manifest, view, vertices, inputs, arguments, options })
    }

    pub(crate) fn instances(
        &self,
        count: usize,
        limits: &Limits,
        vertices: usize,
        budget: &Budget,
        log: &Log,
    ) -> Vec<impl Guest + Send + use<>> {
        let limits = GuestLimits { call_timeout: limits.call_timeout, memory: limits.guest_memory };
        self.program.instances(count, limits, vertices, budget, log)
    }
}

/// Runs a job to its end. `crew` makes the instances for so many threads.
pub(crate) fn run(
    setup: Setup,
    shards: usize,
    crew: &(dyn Fn(usize) -> Box<dyn Crew> + Sync),
    keeper: Option<Keeper>,
    edge_results: bool,
    budget: &Budget,
    observer: &dyn Observer,
) -> Result<Computed, Error> {
    let threads = rayon::current_num_threads();
    if shards == 1 {
        return drive(Engine::new(setup, crew(threads), budget)?, keeper, edge_results, observer);
    }
    on_shards(shards, |exchange| {
        // In a shared pool, a shard that waits for its peers could hold the thread that they need.
        let (shard, threads) = (exchange.shard(), (threads / shards).max(1));
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| Error::Usage(format!("cannot start {shards} shards: {error}")))?;
        pool.install(|| {
            let engine = Engine::shard(setup.clone(), crew(threads), budget, exchange)?;
            drive(engine, None, edge_results, if shard == 0 { observer } else { &() })
        })
    })
}

fn drive(
    mut engine: Engine,
    mut keeper: Option<Keeper>,
    edge_results: bool,
    observer: &dyn Observer,
) -> Result<Computed, Error> {
    keeper.iter_mut().try_for_each(|keeper| keeper.resume(&mut engine))?;
    let mut reported = Instant::now();
    let ending = loop {
        if let Some(ending) = engine.step()? {
            observer.progress(&engine.progress());
            break ending;
        }
        keeper.iter_mut().for_each(|keeper| keeper.save_if_due(&engine));
        if reported.elapsed() >= PROGRESS_EVERY {
            observer.progress(&engine.progress());
            reported = Instant::now();
        }
    };
    let Progress { superstep: supersteps, messages, aggregators, .. } = engine.progress();
    let stopped_early = ending == Ending::StoppedEarly;
    let checkpoints = keeper.map(|keeper| keeper.stats).unwrap_or_default();
    Ok(Computed {
        results: engine.results(edge_results)?,
        supersteps,
        messages,
        aggregators,
        stopped_early,
        checkpoints,
    })
}

struct Narrator {
    decoder: Decoder,
    observer: Arc<dyn Observer>,
}

impl Tracer for Narrator {
    fn visit(&self, block: &Block, reply: &Reply, _: &View, id_of: &dyn Fn(u32) -> String) {
        self.observer.trace(&self.decoder.visit(block, reply, id_of));
    }
}
