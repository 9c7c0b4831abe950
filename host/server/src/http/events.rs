//! A job's journal as server-sent events.

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::{self, KeepAlive, Sse};
use futures_util::{Stream, StreamExt, stream};
use graphhost_api::Event;
use tokio::sync::watch;

use super::Shared;
use super::extract::Id;
use super::transfers::Transfer;
use crate::error::Result;
use crate::jobs::Journal;
use crate::store::Caller;

/// The journal is locked while these are copied.
const LARGEST_BATCH: usize = 256;

/// How far one listener has come.
struct Listener {
    journal: watch::Receiver<Journal>,
    last_id: u64,
    last_progress: Option<u64>,
    is_done: bool,
    _transfer: Transfer,
}

impl Listener {
    /// Waits for news, and gives each event with its id if it is one that is kept.
    async fn next(mut self) -> Option<(Vec<(Option<u64>, Event)>, Self)> {
        while !self.is_done {
            let news = self.news();
            if !news.is_empty() {
                return Some((news, self));
            }
            self.journal.changed().await.ok()?;
        }
        None
    }

    fn news(&mut self) -> Vec<(Option<u64>, Event)> {
        let Journal { events, progress, standing, .. } = &*self.journal.borrow_and_update();
        let unseen = &events[events.partition_point(|&(id, _)| id <= self.last_id)..];
        let batch = &unseen[..unseen.len().min(LARGEST_BATCH)];
        let mut news: Vec<_> = batch.iter().map(|(id, event)| (Some(*id), event.clone())).collect();
        self.last_id = batch.last().map_or(self.last_id, |&(id, _)| id);
        if batch.len() < unseen.len() {
            return news;
        }
        if let Some((count, progress)) = progress.as_ref().filter(|(count, _)| Some(*count) != self.last_progress) {
            self.last_progress = Some(*count);
            news.push((None, Event::Progress(progress.clone())));
        }
        self.is_done = standing.state.is_final();
        news.extend(self.is_done.then(|| (None, Event::State(standing.clone()))));
        news
    }
}

/// Follow a job
///
/// The stream starts with all that the job has told, or all after `Last-Event-ID`, and ends with its final state.
#[utoipa::path(get, path = "/jobs/{id}/events", tag = "jobs",
    params(("id" = String, Path), ("Last-Event-ID" = Option<u64>, Header, nullable = false)),
    responses((status = OK, description = "Server-sent events, each with this as its data", body = Event, content_type = "text/event-stream")))]
pub async fn job_events(
    State(app): Shared,
    caller: Caller,
    Id(id): Id,
    headers: HeaderMap,
) -> Result<Sse<impl Stream<Item = Result<sse::Event, axum::Error>>>> {
    let last_id = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok()).unwrap_or(0);
    let (_transfer, journal) = (app.transfers.begin(&caller)?, app.journal(&caller, &id).await?);
    let listener = Listener { journal, last_id, last_progress: None, is_done: false, _transfer };
    let events = stream::unfold(listener, Listener::next).flat_map(stream::iter).map(|(id, event)| {
        let named = sse::Event::default().event(event.name());
        id.into_iter().fold(named, |named, id| named.id(id.to_string())).json_data(event)
    });
    Ok(Sse::new(events.take_until(app.closing.clone().cancelled_owned())).keep_alive(KeepAlive::default()))
}
