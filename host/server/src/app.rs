//! What all requests and jobs share.

use std::sync::Arc;
use std::time::Duration;

use graphhost_graph::Budget;
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

use crate::Config;
use crate::catalogue::Bundled;
use crate::error::Result;
use crate::http::Transfers;
use crate::jobs::Jobs;
use crate::metrics::Metrics;
use crate::scheduler::{Claim, Kind, Scheduler};
use crate::store::{Caller, Store};
use crate::worker::{Failure, Order, Pool, Task};

pub struct App {
    pub config: Config,
    pub operator_token: String,
    pub store: Store,
    pub scheduler: Arc<Scheduler>,
    pub pool: Pool,
    pub bundled: Bundled,
    pub jobs: Jobs,
    pub transfers: Arc<Transfers>,
    pub download_budget: Budget,
    pub metrics: Metrics,
    /// No new work is taken.
    pub draining: CancellationToken,
    /// No new request is taken, and none waits for a job.
    pub closing: CancellationToken,
}

impl App {
    pub async fn open(config: Config) -> Result<Arc<Self>> {
        let (store, pool) = (Store::open(&config.data)?, Pool::new(&config.data));
        Ok(Arc::new(Self {
            operator_token: config.token.clone().map_or_else(|| store.generated_token(), Ok)?,
            scheduler: Scheduler::new(config.capacity()),
            bundled: Bundled::compile(&pool, &config).await?,
            jobs: Jobs::default(),
            transfers: Transfers::new(config.max_connections),
            download_budget: Budget::new(config.download_memory()),
            metrics: Metrics::new(),
            draining: CancellationToken::new(),
            closing: CancellationToken::new(),
            config,
            store,
            pool,
        }))
    }

    /// The most that one task of a token may have. Unless its quota says otherwise, a named token leaves half to the others.
    pub fn most_memory(&self, caller: &Caller) -> usize {
        let all = self.config.capacity().memory;
        all.min(caller.quota.memory.unwrap_or(if caller.is_operator() { all } else { all / 2 }))
    }

    /// Waits for a place, and has a worker do a task there.
    pub async fn perform_for_upload(
        &self,
        caller: &Caller,
        task: Task,
        memory: usize,
        limit: Duration,
    ) -> Result<Box<RawValue>, Failure> {
        let most_places = if caller.is_operator() { usize::MAX } else { 1 };
        let mut ticket =
            self.scheduler.join(Claim { kind: Kind::Upload, owner: caller.name.clone(), memory, most_places });
        let order = Order { memory, threads: self.config.threads, task };
        loop {
            ticket.admitted().await;
            match self.pool.perform(&order, limit, Some(&ticket), drop).await {
                Some(outcome) => return outcome,
                None => ticket.step_back(),
            }
        }
    }
}
