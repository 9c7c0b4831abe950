//! One job, from the queue to its row's last change.

use std::sync::Arc;
use std::time::{Duration, Instant};

use graphhost_api::{ErrorKind, Event, Standing, State};
use graphhost_graph::{Stop, lock};
use serde_json::value::RawValue;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::{Journal, Live};
use crate::app::App;
use crate::error::Result;
use crate::scheduler::{Claim, Kind, Ticket};
use crate::store::{Ended, Key, Unfinished, now};
use crate::worker::{Component, Failure, Order, Run, Task};

/// A result of up to this size goes into the database, which spares the disk three waits.
const LARGEST_SMALL_RESULT: u64 = 64 << 10;
const RETRY_EVERY: Duration = Duration::from_secs(1);

impl App {
    /// Gives a job that is on the disk its turn in the queue.
    pub fn start(self: &Arc<Self>, job: Unfinished, runtime: &Handle) {
        let most_places = job.owner.quota.running.unwrap_or(usize::MAX);
        let ticket = self.scheduler.join(Claim {
            kind: Kind::Job,
            owner: job.owner.name.clone(),
            memory: job.memory,
            most_places,
        });
        let mut journal = Journal::default();
        journal.enter(State::Queued);
        let live = Arc::new(Live { job, journal: watch::Sender::new(journal), cancelled: Default::default() });
        lock(&self.jobs.live).insert(live.job.id.as_str().into(), live.clone());
        runtime.spawn(self.clone().see_through(live, ticket));
    }

    async fn see_through(self: Arc<Self>, live: Arc<Live>, ticket: Ticket) {
        let (Unfinished { id, owner, .. }, mut busy) = (&live.job, None);
        let outcome = live.cancelled.run_until_cancelled(self.run(&live, ticket, &mut busy)).await;
        let _busy = busy.unwrap_or_else(|| self.jobs.busy.token());
        live.journal.send_modify(Journal::keep_progress);
        let (events, started) = {
            let journal = live.journal.borrow();
            (serde_json::to_string(&journal.events).ok(), journal.started)
        };
        let ended = match outcome {
            Some(Ok(stats)) => {
                self.gather(id, &stats).await.unwrap_or_else(|error| failed(error.message, ErrorKind::Run))
            }
            Some(Err(failure)) => failure,
            None => Ended { standing: Standing { state: State::Cancelled, ..Standing::default() }, ..Ended::default() },
        };
        let (standing, has_folder) = self.record(&live.job, Ended { events, started, ..ended }).await;

        let seconds = started.map(|started| now().saturating_sub(started) as f64 / 1e3);
        let (state, error) = (standing.state, standing.error.as_deref().map(tracing::field::debug));
        tracing::info!(job = id.as_str(), token = &*owner.name, state = state.name(), seconds, error, "a job ended");
        self.metrics.job_ended(state, seconds);
        live.journal.send_modify(|journal| journal.standing = standing);
        lock(&self.jobs.live).remove(id.as_str());
        if !has_folder {
            self.store.discard([id.clone()]).await;
        }
    }

    /// Gives the stats, or the end of a job that failed.
    async fn run(
        &self,
        live: &Live,
        mut ticket: Ticket,
        busy: &mut Option<TaskTrackerToken>,
    ) -> Result<Box<RawValue>, Ended> {
        let tell = |event| live.journal.send_modify(|journal| journal.hear(event));
        loop {
            let queued = Instant::now();
            ticket.admitted().await;
            *busy = Some(self.jobs.busy.token());
            self.metrics.wait_seconds.observe(queued.elapsed().as_secs_f64());
            live.journal.send_modify(|journal| journal.enter(State::Running));
            let (order, asked) = self.order(&live.job).await.map_err(|error| failed(error.message, ErrorKind::Run))?;
            let limit = asked.unwrap_or(Duration::MAX).min(self.config.job_timeout);
            if let Some(outcome) = self.pool.perform(&order, limit, Some(&ticket), tell).await {
                return outcome.map_err(|failure| self.explain(failure, limit));
            }
            tell(Event::Warning { text: "the job is not a short one, so it starts again when a place is free".into() });
            live.journal.send_modify(|journal| journal.enter(State::Queued));
            *busy = None;
            ticket.step_back();
        }
    }

    /// The order, and the time limit that the request has. It is read only now, as a request can be long.
    async fn order(&self, job: &Unfinished) -> Result<(Order, Option<Duration>)> {
        let (request, algorithm, graph_object, graph) = self.store.job_order(&job.id).await?;
        let (timeout, threads) = (request.timeout.map(|time| time.0), request.threads.map_or(usize::MAX, usize::from));
        let component = algorithm.map_or_else(|| Component::Bundled(request.algorithm.clone()), Component::Uploaded);
        let checkpoint_interval = self.config.checkpoint_interval;
        let task = Task::Run(Box::new(Run {
            job: job.id.clone(),
            request,
            component,
            graph_object,
            graph,
            checkpoint_interval,
        }));
        let memory = job.memory.min(self.config.capacity().memory);
        Ok((Order { memory, threads: threads.min(self.config.threads), task }, timeout))
    }

    fn explain(&self, failure: Failure, limit: Duration) -> Ended {
        match failure {
            Failure::Usage(message) => failed(message, ErrorKind::Usage),
            Failure::Memory(message) | Failure::Other(message) => failed(message, ErrorKind::Run),
            Failure::Time if limit < self.config.job_timeout => {
                failed(Stop::TimedOut(limit).to_string(), ErrorKind::Run)
            }
            Failure::Time => {
                let limit = humantime::format_duration(limit);
                failed(format!("the job did not finish within {limit}, the server's --job-timeout"), ErrorKind::Run)
            }
        }
    }

    /// Takes in the result that a worker wrote.
    async fn gather(&self, id: &Key, stats: &RawValue) -> Result<Ended> {
        let path = self.store.folder().join(id.result());
        let small = move || (path.metadata()?.len() <= LARGEST_SMALL_RESULT).then(|| std::fs::read(&path)).transpose();
        let result = tokio::task::spawn_blocking(small).await??;
        let result_bytes = match &result {
            Some(bytes) => bytes.len() as u64,
            None => self.store.seal(id).await?,
        };
        let standing = Standing { state: State::Succeeded, ..Standing::default() };
        Ok(Ended { standing, stats: Some(stats.get().into()), result, result_bytes, ..Ended::default() })
    }

    /// Writes the end of a job or, if a quota or the disk has no room for that, the least that tells it.
    /// Gives what was written, and whether the job's object is still needed.
    async fn record(&self, job: &Unfinished, mut ended: Ended) -> (Standing, bool) {
        let mut pause = Duration::ZERO;
        loop {
            let Err(error) = self.store.end_job(job, ended.clone()).await else {
                return (ended.standing, ended.result_bytes > 0 && ended.result.is_none());
            };
            if !error.is_usage() {
                tracing::error!(job = job.id.as_str(), %error, "cannot record the end of a job");
            }
            let standing = if ended.standing.state == State::Succeeded {
                self.store.discard([job.id.clone()]).await;
                failed(error.message, ErrorKind::Run).standing
            } else {
                ended.standing
            };
            ended = Ended { standing, started: ended.started, ..Ended::default() };
            tokio::time::sleep(std::mem::replace(&mut pause, RETRY_EVERY)).await;
        }
    }
}

fn failed(message: String, kind: ErrorKind) -> Ended {
    Ended {
        standing: Standing { state: State::Failed, error: Some(message), error_kind: Some(kind) },
        ..Ended::default()
    }
}
