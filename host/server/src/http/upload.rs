//! From a request's body to files on the disk, a chunk at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode, header};
use bytesize::ByteSize;
use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use graphhost_api::Fingerprint;
use tokio::io::{AsyncWriteExt, BufWriter};
use tokio::time::timeout;

use super::check_open;
use super::transfers::Transfer;
use crate::app::App;
use crate::catalogue::UploadedFile;
use crate::error::{Error, Result};
use crate::store::{Caller, Draft, check_storage};

/// For the next chunk of a body.
const PATIENCE: Duration = Duration::from_secs(120);
const MOST_PARTS: usize = 10_000;
const LONGEST_NAME: usize = 1024;
/// The form's parser holds all that it has been given and has not yet placed in a part.
const MOST_HELD_BYTES: usize = 16 << 20;

pub fn patient(body: Body) -> BoxStream<'static, Result<Bytes>> {
    let next = async |mut chunks: axum::body::BodyDataStream| {
        let stalled = |_| Error::new(StatusCode::REQUEST_TIMEOUT, "the request's body stopped coming");
        let chunk = timeout(PATIENCE, chunks.try_next()).await.map_err(stalled)?;
        Ok(chunk
            .map_err(|error| Error::bad(format!("the request's body broke off: {error}")))?
            .map(|chunk| (chunk, chunks)))
    };
    stream::try_unfold(body.into_data_stream(), next).boxed()
}

/// Takes the files of one upload into a draft.
pub struct Intake<'a> {
    app: &'a App,
    caller: &'a Caller,
    limit: u64,
    stored: u64,
    files: usize,
    pub transfer: Transfer,
    pub draft: Draft,
}

impl<'a> Intake<'a> {
    /// Refuses at once a body that says it is too long.
    pub async fn begin(app: &'a App, caller: &'a Caller, headers: &HeaderMap, limit: u64) -> Result<Self> {
        check_open(app)?;
        let (transfer, stored) = (app.transfers.begin(caller)?, app.store.stored_by(caller).await?);
        let limit = limit.min(app.config.max_upload);
        let intake = Self { app, caller, limit, stored, files: 0, transfer, draft: app.store.draft().await? };
        let declared =
            headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0);
        intake.check((declared, declared)).map(|()| intake)
    }

    fn check(&self, (own, of_token): (u64, u64)) -> Result<()> {
        if own > self.limit {
            return Err(Error::too_large(format!("the upload is larger than the limit of {}", ByteSize(self.limit))));
        }
        check_storage(self.caller, self.stored, of_token, "the upload")
    }

    /// The files of a body that is one file, or a form with parts of these names. Each comes with its part's place
    /// among them. `name` is what to call a file that has no name of its own.
    pub async fn receive(
        &mut self,
        headers: &HeaderMap,
        body: Body,
        parts: &[&str],
        name: Option<&str>,
    ) -> Result<Vec<(usize, UploadedFile)>> {
        let content_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
        if !content_type.to_ascii_lowercase().starts_with("multipart/") {
            return Ok(vec![(0, self.save(name.unwrap_or("the upload"), patient(body)).await?)]);
        }
        let held = Arc::new(AtomicUsize::new(0));
        let boundary = multer::parse_boundary(content_type).map_err(bad_form)?;
        let (mut form, mut files) = (multer::Multipart::new(watched(body, held.clone()), boundary), Vec::new());
        while let Some(field) = form.next_field().await.map_err(bad_form)? {
            let Some(part) = parts.iter().position(|&part| field.name() == Some(part)) else {
                let found = graphhost_formats::shown(field.name().unwrap_or_default());
                return Err(Error::bad(format!(
                    "a part of the form is {}, not {found}; flags go in the query",
                    parts.join(" or ")
                )));
            };
            let has_extension = |name: &&str| name.contains('.');
            let own = field.file_name().filter(has_extension).or(name.filter(|_| part == 0)).or(field.file_name());
            let name = own.unwrap_or(parts[part]).to_owned();
            let chunks = field.map_err(bad_form).inspect_ok(|_| held.store(0, Relaxed));
            files.push((part, self.save(&name, chunks).await?));
        }
        if !files.iter().any(|&(part, _)| part == 0) {
            return Err(Error::bad(format!("the form has no part named {}", parts[0])));
        }
        Ok(files)
    }

    /// Takes one file.
    pub async fn save(
        &mut self,
        name: &str,
        mut chunks: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<UploadedFile> {
        if self.files == MOST_PARTS {
            return Err(Error::too_large(format!("an upload has {MOST_PARTS} files at most")));
        } else if name.len() > LONGEST_NAME {
            return Err(Error::bad(format!("a file's name has {LONGEST_NAME} bytes at most")));
        }
        let index = self.files;
        self.files += 1;
        let file = tokio::fs::File::create(self.app.store.folder().join(self.draft.key.original(index))).await?;
        let (mut file, mut fingerprint, mut bytes) =
            (BufWriter::with_capacity(1 << 20, file), Fingerprint::default(), 0);
        while let Some(chunk) = chunks.try_next().await? {
            let received = self.transfer.receive(chunk.len() as u64);
            self.check(received)?;
            self.app.metrics.uploaded_bytes.inc_by(chunk.len() as u64);
            bytes += chunk.len() as u64;
            fingerprint.add(&chunk);
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        Ok(UploadedFile { name: name.into(), index, bytes, sha256: fingerprint.finish() })
    }
}

/// A form's body, which fails if too much of it is `held`.
fn watched(body: Body, held: Arc<AtomicUsize>) -> impl Stream<Item = Result<Bytes>> {
    stream::try_unfold((patient(body), held), async |(mut chunks, held)| {
        // The parser takes all that is ready before it looks at any, and misses a first boundary that comes with the end.
        tokio::task::yield_now().await;
        let Some(chunk) = chunks.try_next().await? else { return Ok(None) };
        if held.fetch_add(chunk.len(), Relaxed) > MOST_HELD_BYTES {
            return Err(Error::bad("the form is not valid: its boundary or a part's head is missing"));
        }
        Ok(Some((chunk, (chunks, held))))
    })
}

fn bad_form(error: multer::Error) -> Error {
    match error {
        multer::Error::StreamReadFailed(cause) => {
            cause.downcast_ref().cloned().unwrap_or_else(|| Error::bad(cause.to_string()))
        }
        other => Error::bad(format!("the form is not valid: {other}")),
    }
}
