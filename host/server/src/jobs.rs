//! Taking, showing and cancelling jobs.

mod live;
mod run;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytesize::ByteSize;
use graphhost_api::{Job, JobRequest, JobsQuery, Standing, State};
use graphhost_engine::Params;
use graphhost_graph::lock;
use graphhost_job::Imported;
use tokio::sync::watch;
use tokio_util::task::TaskTracker;

pub use self::live::{Journal, Live};
use crate::app::App;
use crate::catalogue::GraphDetails;
use crate::error::{Error, Result};
use crate::store::{Caller, Key, NewJob, Unfinished, timestamp};

/// With the base, a job's default budget. It holds a view of its own and a message on every arc.
const MEMORY_PER_VERTEX: usize = 256;
const MEMORY_PER_EDGE: usize = 64;
const MOST_LISTED: usize = 1000;
/// A cancellation is on the disk long before this, unless the disk is failing.
const CANCEL_PATIENCE: Duration = Duration::from_secs(5);

/// The jobs that have not ended.
#[derive(Default)]
pub struct Jobs {
    live: Mutex<HashMap<String, Arc<Live>>>,
    /// Has a token for each job that is running or whose end is being written.
    pub busy: TaskTracker,
}

impl Jobs {
    pub fn count(&self, state: State) -> usize {
        lock(&self.live).values().filter(|live| live.journal.borrow().standing.state == state).count()
    }

    fn find(&self, caller: &Caller, id: &str) -> Option<Arc<Live>> {
        lock(&self.live).get(id).filter(|live| live.job.owner.name == caller.name).cloned()
    }
}

/// Adds what only memory knows. `live` was looked up before the row was read, so the two never both miss a job.
fn with_news(mut job: Job, live: Option<&Live>) -> Job {
    if let Some(journal) = live.filter(|_| !job.state.is_final()).map(|live| live.journal.borrow()) {
        job.started_at = journal.started.map(timestamp);
        job.progress = journal.progress.as_ref().map(|(_, progress)| progress.clone());
        job.state = if journal.started.is_some() { State::Running } else { State::Queued };
    }
    job
}

impl App {
    /// Checks all that can be checked without the graph's ids, and queues the job.
    pub async fn submit(self: &Arc<Self>, caller: &Caller, mut request: JobRequest) -> Result<Job> {
        let (algorithm, object) = self.algorithm(caller, &request.algorithm).await?;
        let graph = self.store.upload::<GraphDetails>(caller, &request.graph).await?;
        let (manifest, given) =
            (serde_json::from_str(algorithm.manifest.get())?, request.given_params().map_err(Error::bad)?);
        Params::parse(&manifest, &given, |name| request.list(name)).map_err(|error| Error::bad(error.to_string()))?;
        request.column_choices().map_err(Error::bad)?;
        if algorithm.bundled {
            request.algorithm = algorithm.name;
        }
        let memory = self.memory_for(caller, &request, &graph.details.imported)?;
        let job = Unfinished { id: Key::random()?, owner: caller.clone(), memory };
        let new = NewJob { job: job.clone(), request, algorithm: object, graph: graph.object };
        let (app, runtime) = (self.clone(), tokio::runtime::Handle::current());
        self.store.add_job(new, self.config.max_queue, move || app.start(job, &runtime)).await
    }

    fn memory_for(&self, caller: &Caller, request: &JobRequest, graph: &Imported) -> Result<usize> {
        let most = self.most_memory(caller);
        let usual = self.config.base_memory() + graph.vertices * MEMORY_PER_VERTEX + graph.edges * MEMORY_PER_EDGE;
        match request.memory {
            Some(asked) if asked.0 > most => Err(Error::bad(format!(
                "a job of this token can have {} of memory at most; ask for less with --memory",
                ByteSize(most as u64)
            ))),
            asked => Ok(asked.map_or(usual.min(most), |asked| asked.0)),
        }
    }

    pub async fn job(&self, caller: &Caller, id: &str) -> Result<Job> {
        let live = self.jobs.find(caller, id);
        Ok(with_news(self.store.job(caller, id, self.config.keep_results).await?, live.as_deref()))
    }

    pub async fn list_jobs(&self, caller: &Caller, JobsQuery { state, before, limit }: JobsQuery) -> Result<Vec<Job>> {
        let limit = limit.unwrap_or(100);
        if limit > MOST_LISTED {
            return Err(Error::bad(format!(
                "limit: at most {MOST_LISTED} jobs are listed at once; go on with `before`"
            )));
        }
        // The rows do not tell which unfinished jobs are running.
        let (stored, rows) = match state {
            Some(state) if !state.is_final() => (Some(State::Queued), self.config.max_queue.max(limit)),
            _ => (state, limit),
        };
        let live = lock(&self.jobs.live).clone();
        let jobs = self.store.jobs(caller, stored, before, rows, self.config.keep_results).await?.into_iter();
        let jobs = jobs.map(|job| (live.get(&job.id), job)).map(|(live, job)| with_news(job, live.map(|live| &**live)));
        Ok(jobs.filter(|job| state.is_none_or(|state| job.state == state)).take(limit).collect())
    }

    /// Returns when the job has ended, the time is up or the server is closing.
    pub async fn wait_for(&self, caller: &Caller, id: &str, patience: Duration) {
        if let Some(mut journal) = self.jobs.find(caller, id).map(|live| live.journal.subscribe()) {
            let ended = async { _ = journal.wait_for(|journal| journal.standing.state.is_final()).await };
            self.closing.run_until_cancelled(tokio::time::timeout(patience, ended)).await;
        }
    }

    /// Ends a job, unless it has ended.
    pub async fn cancel(&self, caller: &Caller, id: &str) -> Result<Job> {
        self.jobs.find(caller, id).inspect(|live| live.cancelled.cancel());
        self.wait_for(caller, id, CANCEL_PATIENCE).await;
        match self.job(caller, id).await? {
            job if job.state.is_final() => Ok(job),
            _ => Err(Error::new(
                axum::http::StatusCode::SERVICE_UNAVAILABLE,
                "the cancellation is not recorded yet; try again",
            )),
        }
    }

    pub async fn cancel_jobs_of_revoked_tokens(&self) -> Result<()> {
        // The jobs are listed first, so that none is of a token that is newer than the names.
        let live: Vec<_> =
            lock(&self.jobs.live).values().filter(|live| !live.job.owner.is_operator()).cloned().collect();
        let names = self.store.token_names().await?;
        live.iter().filter(|live| !names.contains(&*live.job.owner.name)).for_each(|live| live.cancelled.cancel());
        Ok(())
    }

    /// All that a job has told and will tell.
    pub async fn journal(&self, caller: &Caller, id: &str) -> Result<watch::Receiver<Journal>> {
        if let Some(live) = self.jobs.find(caller, id) {
            return Ok(live.journal.subscribe());
        }
        let Job { state, error, error_kind, .. } = self.job(caller, id).await?;
        let events = self.store.job_events(id).await?.map(|json| serde_json::from_str(&json)).transpose()?;
        Ok(watch::channel(Journal::of_ended(events.unwrap_or_default(), Standing { state, error, error_kind })).1)
    }
}
