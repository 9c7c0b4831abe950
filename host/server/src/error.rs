//! The one error of the server: a status, and a message for whoever asked.

use std::io;

use axum::http::StatusCode;

/// Why the server did not do something.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub(crate) status: StatusCode,
    pub(crate) message: String,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub(crate) fn bad(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// The same whether it does not exist or is another token's.
    pub(crate) fn missing(what: &str, id: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("there is no {what} {}", graphhost_formats::shown(id)))
    }

    pub(crate) fn conflict(message: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, message)
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    }

    pub(crate) fn too_many(message: impl Into<String>) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, message)
    }

    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, cause.to_string())
    }

    fn disk_full() -> Self {
        Self::new(StatusCode::INSUFFICIENT_STORAGE, "the server's disk is full")
    }

    /// Whether the fault lies in what was asked for.
    pub fn is_usage(&self) -> bool {
        self.status.is_client_error()
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::disk_full(),
            _ => Self::internal(format!("the server cannot use its files: {error}")),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DiskFull) => Self::disk_full(),
            _ => Self::internal(format!("the server cannot use its database: {error}")),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(format!("the server cannot read one of its own records: {error}"))
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}

/// For what the server's own process does with a result.
impl From<graphhost_job::Error> for Error {
    fn from(error: graphhost_job::Error) -> Self {
        match error {
            graphhost_job::Error::Usage(message) => Self::bad(message),
            graphhost_job::Error::Stopped(graphhost_graph::Stop::OverBudget { limit }) => Self::too_many(format!(
                "this needs more than the {} that downloads share",
                bytesize::ByteSize(limit as u64)
            )),
            graphhost_job::Error::Io(error) => error.into(),
            other => Self::internal(other),
        }
    }
}
