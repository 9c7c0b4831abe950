//! The input's vertex columns that follow a result's.

use graphhost_engine::did_you_mean;
use graphhost_export::Format;
use graphhost_graph::VertexColumn;

use crate::Error;

/// A choice among a graph's vertex columns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Carry {
    /// All of them in GraphML and GEXF, and elsewhere the one called `name`, if there is one.
    #[default]
    Usual,
    /// All of them.
    All,
    /// Exactly these.
    Named(Vec<String>),
}

impl Carry {
    /// From the values of `--carry`.
    pub fn from_words(words: Vec<String>) -> Self {
        match &words[..] {
            [] => Self::Usual,
            [word] if word == "all" => Self::All,
            [word] if word == "none" => Self::Named(Vec::new()),
            _ => Self::Named(words),
        }
    }

    /// The inverse of [`from_words`](Self::from_words).
    pub fn words(&self) -> Vec<String> {
        match self {
            Self::Usual => Vec::new(),
            Self::All => vec!["all".into()],
            Self::Named(names) if names.is_empty() => vec!["none".into()],
            Self::Named(names) => names.clone(),
        }
    }

    /// The columns, or which one the vertices lack.
    pub fn choose<'a>(&self, columns: &'a [VertexColumn], format: Format) -> Result<Vec<&'a VertexColumn>, Error> {
        let find = |name: &str| columns.iter().find(|column| column.name == name);
        let missing = |name: &str| {
            let known: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
            let hint = match known[..] {
                [] => "they have none; columns come from --vertices".to_owned(),
                _ => format!("they have {}{}", known.join(", "), did_you_mean(name, known.clone())),
            };
            Error::Usage(format!("--carry: the vertices have no column `{name}`; {hint}"))
        };
        match self {
            Self::Usual if format == Format::Giraph => Ok(Vec::new()),
            Self::Usual if format.is_table() => Ok(find("name").into_iter().collect()),
            Self::Usual | Self::All => Ok(columns.iter().collect()),
            Self::Named(names) => names.iter().map(|name| find(name).ok_or_else(|| missing(name))).collect(),
        }
    }
}
