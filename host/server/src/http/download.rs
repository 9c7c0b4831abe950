//! From a writer of results to a response's body, which the client's pace holds back.

use std::io::{self, Write};
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use graphhost_graph::Budget;
use tokio::sync::mpsc;

use crate::app::App;
use crate::error::{Error, Result};
use crate::store::Caller;
use crate::worker::yield_to_requests;

pub const PIECE_BYTES: usize = 256 << 10;
/// About what a writer and the pieces on their way hold.
const BUFFER_BYTES: usize = 16 << 20;
/// More would spell rows faster than a network takes them.
const MOST_THREADS: usize = 4;

struct Piece {
    headers: HeaderMap,
    bytes: Bytes,
    is_last: bool,
}

/// An answer that is being written. Its head leaves with the first piece, so an error before that is a problem document.
pub struct Download {
    pub headers: HeaderMap,
    pending: Vec<u8>,
    pieces: mpsc::Sender<Result<Piece>>,
}

impl Download {
    fn send(&mut self, is_last: bool) -> io::Result<()> {
        let piece = Piece {
            headers: std::mem::take(&mut self.headers),
            bytes: std::mem::take(&mut self.pending).into(),
            is_last,
        };
        self.pieces.blocking_send(Ok(piece)).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Write for Download {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() >= PIECE_BYTES {
            self.send(false)?;
        }
        self.pending.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Threads for one request's work that blocks. A panic there is printed, and shows as a channel that closes.
pub fn own_threads(count: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).start_handler(|_| yield_to_requests());
    pool.panic_handler(drop).build().map_err(Error::internal)
}

/// Runs `write` on threads of its own. If it fails midway the connection is cut, so no client takes a part for the whole.
pub async fn download(
    app: &Arc<App>,
    caller: &Caller,
    is_small: bool,
    write: impl FnOnce(&mut Download, &Budget) -> Result<()> + Send + 'static,
) -> Result<Response> {
    let (transfer, budget, (sender, mut pieces)) =
        (app.transfers.begin(caller)?, app.download_budget.clone(), mpsc::channel(4));
    own_threads(if is_small { 1 } else { app.config.threads.min(MOST_THREADS) })?.spawn(move || {
        let mut download = Download { headers: HeaderMap::new(), pending: Vec::new(), pieces: sender };
        let buffers = budget.reserve(if is_small { 0 } else { BUFFER_BYTES.min(budget.limit() / 4) });
        let written = buffers
            .map_err(|stop| graphhost_job::Error::from(stop).into())
            .and_then(|_buffers| write(&mut download, &budget).and_then(|()| Ok(download.send(true)?)));
        // With nothing else under way, waiting would not help.
        let advised = |error: Error| match error.status {
            StatusCode::TOO_MANY_REQUESTS if budget.used() == 0 => Error::bad(error.message + "; ask for fewer rows"),
            StatusCode::TOO_MANY_REQUESTS => Error::too_many(error.message + "; try again when others have ended"),
            _ => error,
        };
        _ = written.map_err(|error| download.pieces.blocking_send(Err(advised(error))));
    });
    let broken = || Error::internal("the answer could not be written");
    let Piece { headers, bytes, is_last } = pieces.recv().await.ok_or_else(broken)??;
    if is_last {
        return Ok((headers, Body::from(bytes)).into_response());
    }
    let rest = stream::try_unfold(Some((pieces, transfer)), move |state| async move {
        let Some((mut pieces, transfer)) = state else { return Ok::<_, Error>(None) };
        let piece = pieces.recv().await.ok_or_else(broken)?;
        let Piece { bytes, is_last, .. } = piece.inspect_err(|error| tracing::warn!(%error, "a download broke off"))?;
        Ok(Some((bytes, (!is_last).then_some((pieces, transfer)))))
    });
    Ok((headers, Body::from_stream(stream::iter([Ok(bytes)]).chain(rest))).into_response())
}
