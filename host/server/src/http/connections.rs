//! Accepting connections, up to a limit, and seeing that none is held for nothing.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::header;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::task::TaskTracker;

use crate::app::App;
use crate::error::Error;

/// For a request's head to come, also on a connection that is kept alive.
const HEAD_PATIENCE: Duration = Duration::from_secs(30);
/// For the head of a request that will only be refused.
const REFUSAL_PATIENCE: Duration = Duration::from_secs(2);
/// For a client to take any of what it is sent.
#[cfg(target_os = "linux")]
const SEND_PATIENCE: Duration = Duration::from_secs(120);
const LINGER: Duration = Duration::from_secs(5);
/// Past so many connections that are being told of the limit, more are just closed.
const MOST_REFUSALS: usize = 256;

/// Returns once the server is closing and every connection has ended.
pub async fn serve(app: Arc<App>, listener: TcpListener) {
    let most = app.config.max_connections;
    let refusal = Router::new().fallback(async move || {
        let error = Error::too_many(format!("the server has its limit of {most} connections; try again later"));
        ([(header::CONNECTION, "close")], error)
    });
    let (router, connections) = (super::router(app.clone()), TaskTracker::new());
    let [places, refusals] =
        [most, MOST_REFUSALS].map(|count| Arc::new(Semaphore::new(count.min(Semaphore::MAX_PERMITS))));
    while let Some(accepted) = app.closing.run_until_cancelled(listener.accept()).await {
        let Ok((stream, _)) = accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept a connection")) else {
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let place =
            places.clone().try_acquire_owned().map(|place| (place, router.clone(), HEAD_PATIENCE)).or_else(|_| {
                app.metrics.refused_connections.inc();
                refusals.clone().try_acquire_owned().map(|place| (place, refusal.clone(), REFUSAL_PATIENCE))
            });
        if let Ok((place, router, patience)) = place {
            let app = app.clone();
            connections.spawn(async move {
                app.metrics.connections.inc();
                converse(stream, router, patience, &app).await;
                app.metrics.connections.dec();
                drop(place);
            });
        }
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn converse(mut stream: TcpStream, router: Router, patience: Duration, app: &App) {
    _ = stream.set_nodelay(true);
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, SEND_PATIENCE.as_millis() as u32);
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(patience);
    let mut connection =
        Box::pin(builder.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router)));
    let ended = app.closing.run_until_cancelled(connection.as_mut()).await;
    if ended.is_none() {
        connection.as_mut().graceful_shutdown();
        _ = connection.as_mut().await;
    }
    drop(connection);
    // Closing on an upload that was refused unread would reset the connection, and the client might never see why.
    if matches!(ended, Some(Ok(()))) {
        _ = stream.shutdown().await;
        app.closing.run_until_cancelled(timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink()))).await;
    }
}
