//! What a worker does with each kind of task.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use graphhost_api::Progress;
use graphhost_engine::Params;
use graphhost_job::{
    Algorithm, CheckpointFolder, Checkpoints, Error, Extras, Limits, Resources, Session, Settings, Stats, StoredJob,
};
use serde_json::value::{RawValue, to_raw_value};

use super::confine::limit_growth;
use super::process::Reporter;
use super::{Component, Failure, Order, Run, Task};
use crate::store::CACHE;

const ALGORITHMS_KEPT: usize = 8;
/// A budget leaves out small buffers, and the room that vectors have to grow into.
const UNBUDGETED: usize = 256 << 20;

#[derive(Default)]
pub struct Tasks {
    /// The last to be used is last.
    compiled: VecDeque<(Component, Algorithm)>,
}

impl Tasks {
    pub fn perform(&mut self, Order { memory, threads, task }: Order) -> Result<Box<RawValue>, Failure> {
        // The compiler knows of no budget, so the system's limit is its only one.
        let is_budgeted = !matches!(task, Task::Compile { .. });
        limit_growth(if is_budgeted { memory.saturating_mul(2).saturating_add(UNBUDGETED) } else { memory }, threads);
        let session =
            Session::start(Resources { threads: NonZeroUsize::new(threads), memory: Some(memory), timeout: None })?;
        let answer = match task {
            Task::Compile { name, component } => to_raw_value(self.algorithm(&name, component, &session)?.manifest()),
            Task::Import { object, files } => {
                let graph = files.on_disk(Path::new(""), &object)?;
                to_raw_value(&session.install(|| graph.import(session.budget()))?)
            }
            Task::Run(run) => to_raw_value(&self.run(&run, &session)?),
        };
        Ok(answer.expect("an answer is plain data"))
    }

    fn algorithm(&mut self, name: &str, component: Component, session: &Session) -> Result<Algorithm, Error> {
        let kept =
            self.compiled.iter().position(|(kept, _)| *kept == component).and_then(|at| self.compiled.remove(at));
        let (cache, budget) = (Some(Path::new(CACHE)), session.budget());
        let compile = || match &component {
            Component::Bundled(name) => {
                let bytes = Algorithm::bundled_component(name);
                let bytes =
                    bytes.ok_or_else(|| Error::Usage(format!("{name} is no longer bundled with the server")))?;
                Ok::<_, Error>(Algorithm::compile(name, bytes, cache, budget)?)
            }
            Component::Uploaded(object) => Ok(Algorithm::compile(name, &fs::read(object.original(0))?, cache, budget)?),
        };
        let algorithm = kept.map_or_else(|| session.install(compile), |(_, algorithm)| Ok(algorithm))?;
        if self.compiled.len() == ALGORITHMS_KEPT {
            self.compiled.pop_front();
        }
        self.compiled.push_back((component, algorithm.clone()));
        Ok(algorithm)
    }

    fn run(&mut self, run: &Run, session: &Session) -> Result<Stats, Failure> {
        let (request, started) = (&run.request, Instant::now());
        let algorithm = &self.algorithm(&request.algorithm, run.component.clone(), session)?;
        let compile_seconds = started.elapsed().as_secs_f64();
        let given = request.given_params().map_err(Failure::Usage)?;
        let params = &Params::parse(algorithm.manifest(), &given, |name| request.list(name)).map_err(Error::from)?;
        let limits = Limits {
            max_supersteps: request.max_supersteps,
            stop_after: request.stop_after.map(u64::from),
            call_timeout: request.call_timeout.map(|time| time.0),
            guest_memory: request.memory.map(|size| size.0),
        };
        let settings = &Settings { limits, seed: request.seed, shards: None, trace: request.trace.clone() };
        let (graph, imported) = (&run.graph.files.on_disk(Path::new(""), &run.graph_object)?, &run.graph.imported);
        let columns = &request.column_choices().map_err(Failure::Usage)?;
        let attempt = |checkpoints: &CheckpointFolder| {
            // `stop_after` would save one last checkpoint, for a job that nobody can go on with.
            let checkpoints = Some(checkpoints).filter(|_| limits.stop_after.is_none());
            let extras = Extras { checkpoints, edge_results: request.edge_results.unwrap_or(true) };
            let job = StoredJob {
                algorithm,
                compile_seconds,
                params,
                graph,
                imported,
                columns,
                settings,
                keep_edges: request.keep_edges,
                extras,
            };
            let mut file = BufWriter::new(File::create(run.job.result())?);
            let stats = job.run(session, Arc::new(Reporter), &mut file)?;
            file.flush()?;
            Ok(Stats { aggregators: Progress::shortened(&stats.aggregators), ..stats })
        };
        let interval = Some(run.checkpoint_interval);
        Ok(with_checkpoints(
            &Checkpoints { folder: run.job.path(), interval, resume: true, ..Default::default() },
            attempt,
        )?)
    }
}

/// Starts afresh if the job's checkpoint is refused, as one from before an upgrade of its algorithm is.
fn with_checkpoints(
    checkpoints: &Checkpoints,
    attempt: impl Fn(&CheckpointFolder) -> Result<Stats, Error>,
) -> Result<Stats, Error> {
    loop {
        let folder = checkpoints.open().map_err(|error| Error::Failed(error.to_string()))?;
        let (outcome, resumes) = (attempt(&folder), folder.resumes());
        folder.finish()?;
        if !(resumes && matches!(outcome, Err(Error::Usage(_)))) {
            return outcome;
        }
    }
}
