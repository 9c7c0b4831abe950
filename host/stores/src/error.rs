//! Why a store did not do something.

use std::fmt::Display;
use std::{io, iter};

use graphhost_formats::InputError;
use graphhost_graph::Stop;

/// A fault of what was asked for, or a failure of the store. Its text never holds a password.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(#[from] InputError);

/// What a store's operations give.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What was asked for, or the data, is at fault.
    pub fn usage(cause: impl Into<String>) -> Self {
        Self(InputError::new(cause))
    }

    /// The store or the way to it is at fault.
    pub fn failed(cause: impl Into<String>) -> Self {
        Self(InputError::outage(cause))
    }

    /// Names the store or the file, unless one is named already.
    pub fn at(self, place: impl Display) -> Self {
        Self(self.0.in_file(&place.to_string()))
    }

    /// A failure, in a library's words.
    pub(crate) fn of_library(error: &dyn std::error::Error) -> Self {
        let mut text = error.to_string();
        for cause in iter::successors(error.source(), |error| error.source()).map(ToString::to_string) {
            if !text.contains(&cause) {
                text = format!("{text}: {cause}");
            }
        }
        Self::failed(text)
    }

    pub(crate) fn not_built(what: &str) -> Self {
        Self::usage(format!("this build of graphhost has no driver for {what}"))
    }
}

impl From<Error> for InputError {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        Self(stop.into())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::failed(error.to_string())
    }
}

impl From<graphhost_export::Error> for Error {
    fn from(error: graphhost_export::Error) -> Self {
        match error {
            graphhost_export::Error::Unfit(cause) => Self::usage(cause),
            graphhost_export::Error::Io(error) => error.into(),
            graphhost_export::Error::Stopped(stop) => stop.into(),
        }
    }
}
