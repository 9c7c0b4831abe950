//! What a user can say about an input.

mod spelling;

use std::fmt;
use std::str::FromStr;

pub use self::spelling::Spelled;
use crate::Format;

/// The input flags. Whatever is `None` is worked out from the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InputOptions {
    /// `--format`.
    pub format: Option<Format>,
    /// `--undirected`: ignore direction.
    pub undirected: bool,
    /// `--reverse`: turn every edge round.
    pub reverse: bool,
    /// `--simple`: drop self-loops and repeats.
    pub simple: bool,
    /// `--header` or `--no-header`.
    pub header: Option<bool>,
    /// `--separator`.
    pub separator: Option<Separator>,
    /// `--decimal`.
    pub decimal: Option<Decimal>,
    /// `--comment`.
    pub comment: Option<Comment>,
    /// `--encoding`.
    pub encoding: Option<Encoding>,
    /// `--source-column`.
    pub source_column: Option<ColumnRef>,
    /// `--target-column`.
    pub target_column: Option<ColumnRef>,
    /// `--weight-column`.
    pub weight_column: Option<WeightColumn>,
    /// `--column`.
    pub columns: Vec<ColumnChoice>,
    /// `--duplicates`.
    pub duplicates: Duplicates,
    /// `--skip-bad-rows`.
    pub skip_bad_rows: bool,
}

/// What the job will do with weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeightUse {
    /// Nothing, so they are neither checked nor kept.
    Unused,
    /// They must be finite and not negative.
    Strengths,
    /// As for strengths. Doing without changes the meaning of the result, so an unused numeric column is asked about.
    Lengths,
    /// They must be finite.
    Signed,
}

/// What stands between the fields of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// One ASCII character.
    Byte(u8),
    /// Any run of spaces and tabs.
    Blanks,
}

const NAMED_SEPARATORS: [(&str, Separator); 5] = [
    ("tab", Separator::Byte(b'\t')),
    ("pipe", Separator::Byte(b'|')),
    ("semicolon", Separator::Byte(b';')),
    ("comma", Separator::Byte(b',')),
    ("blank", Separator::Blanks),
];

impl Separator {
    /// The separators that are tried, in order.
    pub(crate) fn usual() -> [Self; 5] {
        NAMED_SEPARATORS.map(|(_, separator)| separator)
    }
}

impl FromStr for Separator {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.as_bytes() {
            b" " | b"space" | b"blanks" | b"whitespace" => Ok(Self::Blanks),
            br"\t" => Ok(Self::Byte(b'\t')),
            &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n".contains(&byte) => Ok(Self::Byte(byte)),
            _ => by_name(text, &NAMED_SEPARATORS).map_err(|names| names + ", or one ASCII symbol other than a quote"),
        }
    }
}

impl fmt::Display for Separator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (NAMED_SEPARATORS.iter().find(|(_, separator)| separator == self), self) {
            (None, Self::Byte(byte)) => write!(formatter, "`{}`", byte.escape_ascii()),
            (named, _) => formatter.write_str(named.map_or("", |(name, _)| name)),
        }
    }
}

/// The mark before a number's fraction. The other of the two may then group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`.
    Point,
    /// `1.234,5`.
    Comma,
}

impl FromStr for Decimal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "." | "point" | "dot" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err("expected `.` (point) or `,` (comma)".to_owned()),
        }
    }
}

/// Which lines are comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comment {
    /// None.
    None,
    /// All that start with this ASCII character.
    Mark(u8),
}

impl FromStr for Comment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.as_bytes() {
            b"none" => Ok(Self::None),
            &[mark] if mark.is_ascii_graphic() && mark != b'"' => Ok(Self::Mark(mark)),
            _ => Err("expected one ASCII character other than a quote, or none".to_owned()),
        }
    }
}

/// A character encoding, by any of its WHATWG labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let labelled = |label: &str| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        let found = labelled(text).or_else(|| labelled(&text.replace('-', ""))).map(Self);
        found.ok_or_else(|| "expected an encoding such as utf-8, utf-16le, windows-1252 or shift_jis".to_owned())
    }
}

/// A column of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnRef {
    /// By its heading.
    Name(String),
    /// By its position, from 1.
    Position(usize),
}

impl FromStr for ColumnRef {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text.trim(), text.trim().parse()) {
            ("", _) | (_, Ok(0)) => Err("expected a column's name, or its position counted from 1".to_owned()),
            (_, Ok(position)) => Ok(Self::Position(position)),
            (name, Err(_)) => Ok(Self::Name(name.to_owned())),
        }
    }
}

/// Where one of an algorithm's inputs is: `NAME=C`, or `NAME=none`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnChoice {
    /// The input's name.
    pub input: String,
    /// With `None`, an optional input stays empty.
    pub column: Option<ColumnRef>,
}

impl FromStr for ColumnChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (input, column) = text.split_once('=').ok_or("expected an input and its column, as in capacity=3")?;
        Ok(Self { input: input.trim().to_owned(), column: (column != "none").then(|| column.parse()).transpose()? })
    }
}

/// Where the weights are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WeightColumn {
    /// Nowhere: ignore any that the input has.
    None,
    /// In this column or attribute.
    Column(ColumnRef),
}

impl FromStr for WeightColumn {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "none" { Ok(Self::None) } else { text.parse().map(Self::Column) }
    }
}

/// What becomes of edges that repeat a pair of ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Duplicates {
    /// They all count.
    #[default]
    Keep,
    /// One edge with their total weight, which without weights is their number.
    Sum,
    /// The lightest.
    Min,
    /// The heaviest.
    Max,
    /// The input is refused.
    Error,
}

const DUPLICATES: [(&str, Duplicates); 5] = [
    ("keep", Duplicates::Keep),
    ("sum", Duplicates::Sum),
    ("min", Duplicates::Min),
    ("max", Duplicates::Max),
    ("error", Duplicates::Error),
];

impl FromStr for Duplicates {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        by_name(text, &DUPLICATES)
    }
}

pub(crate) fn by_name<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    found.map(|(_, choice)| *choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        let guess = crate::error::closest(text, names.iter().copied()).map(|name| format!("did you mean {name}? "));
        format!("{}expected one of {}", guess.unwrap_or_default(), names.join(", "))
    })
}
