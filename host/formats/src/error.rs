//! What went wrong with an input, where, and what to do about it.

use std::{fmt, io};

use graphhost_graph::{BuildError, Stop};

/// An input that could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Details {
    file: Option<String>,
    line: Option<u64>,
    cause: String,
    fix: Option<String>,
    first_rows: Vec<String>,
    stop: Option<Stop>,
    is_outage: bool,
}

impl InputError {
    /// An error with only a cause.
    #[cold]
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { cause: cause.into(), ..Details::default() }))
    }

    /// An error for which a server or the network is to blame, and not the input.
    #[cold]
    pub fn outage(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { cause: cause.into(), is_outage: true, ..Details::default() }))
    }

    /// Whether it is an [outage](Self::outage).
    pub fn is_outage(&self) -> bool {
        self.0.is_outage
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, name: &str) -> Self {
        self.0.file.get_or_insert_with(|| name.to_owned());
        self
    }

    /// Gives the line, counted from 1.
    pub fn at(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Says what the user can do, such as which flag to pass.
    pub fn fix(mut self, fix: impl Into<String>) -> Self {
        self.0.fix = Some(fix.into());
        self
    }

    /// Shows the start of the text, for a question that the user can answer by looking at it.
    pub(crate) fn showing(mut self, text: &str) -> Self {
        let rows = text.split(['\n', '\r']).filter(|row| !row.trim().is_empty());
        self.0.first_rows = rows.take(4).map(|row| shortened(&row.replace('\t', "    "), 100)).collect();
        self
    }

    /// Says what is at fault where there is no line to give, such as a row or a vertex.
    pub(crate) fn within(mut self, place: &str) -> Self {
        if self.0.stop.is_none() {
            self.0.cause = format!("{place}: {}", self.0.cause);
        }
        self
    }

    /// Offers one more way out.
    pub(crate) fn or_fix(mut self, other: &str) -> Self {
        self.0.fix = Some(self.0.fix.take().map_or_else(|| other.to_owned(), |fix| format!("{fix}, or {other}")));
        self
    }

    /// The line at fault, if one is.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The limit or signal that ended the reading. With `None`, the input or the options are at fault.
    pub fn stop(&self) -> Option<&Stop> {
        self.0.stop.as_ref()
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, line, cause, fix, first_rows, .. } = &*self.0;
        match (file, line) {
            (Some(file), Some(line)) => write!(formatter, "{file}, line {line}: ")?,
            (Some(file), None) => write!(formatter, "{file}: ")?,
            (None, Some(line)) => write!(formatter, "line {line}: ")?,
            (None, None) => {}
        }
        formatter.write_str(cause)?;
        fix.iter().try_for_each(|fix| write!(formatter, "; {fix}"))?;
        first_rows.iter().try_for_each(|row| write!(formatter, "\n    {row}"))
    }
}

impl std::error::Error for InputError {}

impl From<Stop> for InputError {
    fn from(stop: Stop) -> Self {
        let cause = stop.to_string();
        let stop = Some(stop).filter(|stop| !matches!(stop, Stop::Damaged(_)));
        Self(Box::new(Details { cause, stop, ..Details::default() }))
    }
}

impl From<BuildError> for InputError {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::Stopped(stop) => stop.into(),
            other => Self::new(other.to_string()),
        }
    }
}

impl From<io::Error> for InputError {
    fn from(error: io::Error) -> Self {
        Self::from(&error)
    }
}

impl From<&io::Error> for InputError {
    /// Recovers an `InputError` that travelled through a reader.
    fn from(error: &io::Error) -> Self {
        let carried = error.get_ref().and_then(|inner| inner.downcast_ref::<Self>());
        carried.cloned().unwrap_or_else(|| Self::new(format!("cannot be read: {error}")))
    }
}

/// A user's text for a message: in backticks, short, and with no control characters.
pub fn shown(text: &str) -> String {
    format!("`{}`", shortened(text, 60))
}

/// A library's message, which may quote any amount of the user's text.
pub(crate) fn library_message(error: &dyn fmt::Display) -> String {
    shortened(&error.to_string(), 160)
}

fn shortened(text: &str, most: usize) -> String {
    let mut short = String::new();
    for (index, character) in text.chars().take(most + 1).enumerate() {
        match character {
            _ if index == most => short.push('…'),
            control if control.is_control() => short.extend(control.escape_debug()),
            plain => short.push(plain),
        }
    }
    short
}

/// The candidate that a mistyped name most likely means.
pub(crate) fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let near_in_length = candidates.into_iter().filter(|candidate| candidate.len() <= 4 * typed.len());
    let scored = near_in_length.map(|candidate| (strsim::jaro_winkler(&typed, &candidate.to_lowercase()), candidate));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}
