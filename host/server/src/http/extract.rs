//! The parts of a request, each refused with a problem document that names the fault.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use futures_util::TryStreamExt;
use serde::de::DeserializeOwned;

use super::transfers::Transfer;
use super::upload::patient;
use crate::app::App;
use crate::error::{Error, Result};
use crate::store::Caller;

const LARGEST_JSON: usize = 16 << 20;

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.get().cloned().ok_or_else(|| Error::new(StatusCode::UNAUTHORIZED, "this needs a token"))
    }
}

/// The id in a path.
pub struct Id(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let found = Path::from_request_parts(parts, state).await;
        found.map(|Path(id)| Self(id)).map_err(|rejection| Error::new(StatusCode::NOT_FOUND, rejection.body_text()))
    }
}

/// A query, whose keys may have `_` for `-`.
pub struct Query<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let mut query = form_urlencoded::Serializer::new(String::new());
        for (key, value) in form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()) {
            // Taking `undirected` alone for no flag at all would misread the graph.
            if value.is_empty() {
                return Err(Error::bad(format!("{} has no value in the query", graphhost_formats::shown(&key))));
            }
            query.append_pair(&key.replace('_', "-"), &value);
        }
        let query = query.finish();
        let parsed = serde_path_to_error::deserialize(serde_html_form::Deserializer::from_bytes(query.as_bytes()));
        parsed.map(Self).map_err(|error| Error::bad(format!("the query is not valid: {error}")))
    }
}

/// A body of JSON, whatever its content type says.
pub struct JsonBody<T> {
    pub value: T,
    /// Counts the body against its token for as long as it is held.
    _transfer: Transfer,
}

impl<T: DeserializeOwned> FromRequest<Arc<App>> for JsonBody<T> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        let mut transfer = app.transfers.begin(&Caller::from_request_parts(&mut parts, app).await?)?;
        let (mut chunks, mut bytes) = (patient(body), Vec::new());
        while let Some(chunk) = chunks.try_next().await? {
            if bytes.len() + chunk.len() > LARGEST_JSON {
                return Err(Error::too_large(format!(
                    "the request is larger than the limit of {} MiB",
                    LARGEST_JSON >> 20
                )));
            }
            transfer.hold(chunk.len())?;
            bytes.extend_from_slice(&chunk);
        }
        let invalid = |error: &dyn std::fmt::Display| Error::bad(format!("the request is not valid: {error}"));
        let mut json =
            serde_json::Deserializer::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes));
        let value = serde_path_to_error::deserialize(&mut json).map_err(|error| invalid(&error))?;
        json.end().map(|()| Self { value, _transfer: transfer }).map_err(|error| invalid(&error))
    }
}
