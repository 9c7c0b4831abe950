//! How an input was understood.

use graphhost_graph::{Findings, IdList, Ids};

use crate::number::is_integer;
use crate::{Format, shown};

/// What was read, and all that was assumed or skipped on the way. Its text may hold the user's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    /// The format of the edges.
    pub format: Format,
    /// The kind of database that they came from instead, if they did.
    pub store: Option<&'static str>,
    /// The number of files that the edges came from.
    pub files: usize,
    /// Where the input's weights are, if it has any, whether or not the job uses them.
    pub weights: Option<String>,
    /// The headings of the edge table.
    pub columns: Vec<String>,
    /// The edges' columns or attributes that the graph does not keep, each a name or a position.
    pub other_columns: Vec<String>,
    /// One of those that could be meant for the weights, if nothing says where the weights are.
    pub possible_weights: Option<String>,
    /// The rows left out under `--skip-bad-rows`.
    pub skipped_rows: u64,
    /// One line for each thing that a user should be able to check.
    pub notes: Vec<String>,
}

impl Summary {
    pub(crate) fn new(format: Format) -> Self {
        let (weights, columns, other_columns, possible_weights, notes) = Default::default();
        Self {
            format,
            store: None,
            files: 0,
            weights,
            columns,
            other_columns,
            possible_weights,
            skipped_rows: 0,
            notes,
        }
    }

    /// The name of the format, or of the kind of database.
    pub fn origin(&self) -> &'static str {
        self.store.unwrap_or(self.format.name())
    }

    /// Whether the input tells a number from a text of digits.
    pub fn is_typed(&self) -> bool {
        self.store.is_some() || matches!(self.format, Format::Parquet | Format::Arrow | Format::Avro)
    }

    pub(crate) fn note_findings(&mut self, findings: Findings, ids: &Ids) {
        if findings.mirrored {
            self.notes.push("every edge is listed from both ends, and counts once".to_owned());
        }
        if findings.mixed > 0 {
            self.notes.push(format!("directions are mixed, so each undirected edge ({}) is two arcs", findings.mixed));
        }
        if findings.qualified {
            self.notes.push("two id spaces share an id, so every id starts with the name of its space".to_owned());
        }
        if let Some(stray) = stray_text(ids) {
            self.notes.push(format!("nearly all ids are integers, but {} is a vertex too", shown(stray)));
        }
        if let Some([a, b]) = two_spellings(ids) {
            self.notes.push(format!(
                "the ids {} and {} spell one number, but are different vertices",
                shown(a),
                shown(b)
            ));
        }
    }
}

/// An id such as `n/a` or `Total` among integers, which is more likely a flaw in the file than a vertex.
fn stray_text(ids: &Ids) -> Option<&str> {
    let IdList::Texts(texts) = ids.list() else { return None };
    let most = (texts.len() / 5).min(16);
    let strays = (0..texts.len()).map(|index| texts.get(index)).filter(|id| !is_integer(id));
    let strays: Vec<_> = strays.take(most + 1).collect();
    strays.first().copied().filter(|_| strays.len() <= most)
}

/// Two ids that are the same number.
fn two_spellings(ids: &Ids) -> Option<[&str; 2]> {
    let IdList::Texts(texts) = ids.list() else { return None };
    let mut seen = std::collections::HashMap::new();
    // Ids are in byte order, and no number starts with anything above a digit.
    let candidates = (0..texts.len()).take_while(|&index| texts.bytes(index) < b":".as_slice());
    candidates.map(|index| texts.get(index)).find_map(|id| {
        let plain = plainest_spelling(id).filter(|plain| plain != id)?;
        match ids.find(&plain) {
            Some(ordinal) => Some([id, texts.get(ordinal as usize)]),
            None if seen.len() < 1 << 16 => seen.insert(plain, id).map(|other| [other, id]),
            None => None,
        }
    })
}

fn plainest_spelling(id: &str) -> Option<String> {
    let unsigned = id.strip_prefix(['-', '+']).unwrap_or(id);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if whole.len() + fraction.len() == 0 || !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let sign = if id.starts_with('-') { "-" } else { "" };
    Some(match (whole.trim_start_matches('0'), fraction.trim_end_matches('0')) {
        ("", "") => "0".to_owned(),
        (whole, "") => format!("{sign}{whole}"),
        (whole, fraction) => format!("{sign}{whole:0>1}.{fraction}"),
    })
}
