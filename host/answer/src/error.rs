//! The one error that a job ends with.

use std::io;

use graphhost_formats::InputError;
use graphhost_graph::Stop;

/// Why a job gave no result. The text may quote an input or a guest, so escape it for display.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What was asked for, or the input, is at fault.
    #[error("{0}")]
    Usage(String),
    /// The run failed.
    #[error("{0}")]
    Failed(String),
    /// The job reached a limit or was cancelled.
    #[error(transparent)]
    Stopped(Stop),
    /// Bytes could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        if let Stop::Damaged(cause) = stop { Self::Usage(cause) } else { Self::Stopped(stop) }
    }
}

impl From<InputError> for Error {
    fn from(error: InputError) -> Self {
        match error.stop() {
            Some(stop) => stop.clone().into(),
            None if error.is_outage() => Self::Failed(error.to_string()),
            None => Self::Usage(error.to_string()),
        }
    }
}

impl From<graphhost_engine::Error> for Error {
    fn from(error: graphhost_engine::Error) -> Self {
        match error {
            graphhost_engine::Error::Stopped(stop) => stop.into(),
            _ if error.is_usage() => Self::Usage(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<graphhost_export::Error> for Error {
    fn from(error: graphhost_export::Error) -> Self {
        match error {
            graphhost_export::Error::Unfit(cause) => Self::Usage(cause),
            graphhost_export::Error::Io(error) => Self::Io(error),
            graphhost_export::Error::Stopped(stop) => stop.into(),
        }
    }
}
