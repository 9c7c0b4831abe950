//! The life of a server: starting, its chores, and draining.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::runtime::{Handle, Runtime};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::{sleep, timeout};

use crate::app::App;
use crate::error::{Error, Result};
use crate::{Config, http};

const CHORES_EVERY: Duration = Duration::from_secs(1);
/// The time that a client has to ask for the result of a job that ended as the server drained.
const LAST_CALL: Duration = Duration::from_secs(1);

/// A server that has its folder and its port.
pub struct Server {
    app: Arc<App>,
    listener: TcpListener,
    signals: [Signal; 2],
    runtime: Runtime,
}

impl Server {
    /// Does all that can fail at the start.
    pub fn bind(config: Config) -> Result<Self> {
        // The usual soft limit of 1,024 open files is too few for the connections and their files.
        let files = getrlimit(Resource::Nofile);
        _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
        let runtime = Runtime::new()?;
        let (app, listener, signals) = runtime.block_on(async {
            let signals = [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?];
            let listener = TcpListener::bind(config.listen).await.map_err(|error| {
                Error::bad(format!("cannot listen on {}: {error}; choose another address with --listen", config.listen))
            })?;
            Ok::<_, Error>((App::open(config).await?, listener, signals))
        })?;
        Ok(Self { app, listener, signals, runtime })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.listener.local_addr().unwrap_or(self.app.config.listen)
    }

    /// The operator's token, if the server made it.
    pub fn generated_token(&self) -> Option<&str> {
        self.app.config.token.is_none().then_some(&self.app.operator_token)
    }

    /// Serves until SIGTERM or SIGINT, and then drains. A second signal ends it at once.
    ///
    /// Jobs that have not ended by then stay in the queue for the next start.
    pub fn run(self) -> Result<()> {
        let Self { app, listener, mut signals, runtime } = self;
        let outcome = runtime.block_on(async {
            let unfinished = app.store.unfinished_jobs().await?;
            tracing::info!(address = %listener.local_addr()?, unfinished_jobs = unfinished.len(), "serving");
            unfinished.into_iter().for_each(|job| app.start(job, &Handle::current()));
            tokio::spawn(chores(app.clone()));
            let serving = tokio::spawn(http::serve(app.clone(), listener));

            next(&mut signals).await;
            let drained = async {
                drain(&app).await;
                serving.await
            };
            tokio::select! {
                outcome = timeout(app.config.drain_timeout, drained) => tracing::info!(drained = outcome.is_ok(), "stopped"),
                () = next(&mut signals) => tracing::info!(drained = false, "stopped"),
            }
            Ok(())
        });
        runtime.shutdown_timeout(Duration::from_millis(500));
        outcome
    }
}

async fn next([terminate, interrupt]: &mut [Signal; 2]) {
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
}

async fn drain(app: &App) {
    app.draining.cancel();
    app.scheduler.start_no_more_jobs();
    let running = app.jobs.busy.len();
    tracing::info!(running, "draining; signal again to stop at once");
    app.jobs.busy.close();
    app.jobs.busy.wait().await;
    if running > 0 {
        sleep(LAST_CALL).await;
    }
    app.closing.cancel();
}

async fn chores(app: Arc<App>) {
    loop {
        app.pool.retire_idle();
        _ = app
            .cancel_jobs_of_revoked_tokens()
            .await
            .inspect_err(|error| tracing::error!(%error, "cannot read the tokens"));
        let expired = match app.config.keep_results {
            Some(keep) => app.store.expire_jobs(keep).await,
            None => Ok(0),
        };
        match expired.inspect_err(|error| tracing::error!(%error, "cannot delete expired jobs")) {
            Ok(jobs @ 1..) => tracing::info!(jobs, "deleted expired jobs"),
            _ => sleep(CHORES_EVERY).await,
        }
    }
}
