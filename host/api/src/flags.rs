//! The input flags, as a query.

use graphhost_formats::{Duplicates, InputOptions, Spelled};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

/// How to read a graph's files: the command line's input flags.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams, ToSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[into_params(parameter_in = Query)]
pub struct InputFlags {
    /// The file's name, for its extension and for messages. Parts of a form have their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The format, if the name and the first lines do not tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// Take every edge to run both ways.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[param(required = false)]
    pub undirected: bool,
    /// Turn every edge round.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[param(required = false)]
    pub reverse: bool,
    /// Drop self-loops and repeated edges.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[param(required = false)]
    pub simple: bool,
    /// Whether the first row names the columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<bool>,
    /// The same as `header=false`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[param(required = false)]
    pub no_header: bool,
    /// What stands between fields: a character, `tab` or `space`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<String>,
    /// The decimal mark: `.` or `,`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<String>,
    /// What starts a comment line, or `none`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// The text's encoding, if it is not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// The column where edges start: a name, or a position from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_column: Option<String>,
    /// The column where edges end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_column: Option<String>,
    /// The column of weights, or `none`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight_column: Option<String>,
    /// `NAME=C`: the column of an input, for each algorithm that has one of that name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[param(required = false)]
    pub column: Vec<String>,
    /// What becomes of repeated edges: `keep`, `sum`, `min`, `max` or `error`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicates: Option<String>,
    /// Count and pass over rows that cannot be read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[param(required = false)]
    pub skip_bad_rows: bool,
}

impl InputFlags {
    /// The one spelling of these options.
    pub fn canonical(options: &InputOptions) -> Self {
        Self {
            name: None,
            format: options.format.as_ref().map(Spelled::spelling),
            undirected: options.undirected,
            reverse: options.reverse,
            simple: options.simple,
            header: options.header,
            no_header: false,
            separator: options.separator.as_ref().map(Spelled::spelling),
            decimal: options.decimal.as_ref().map(Spelled::spelling),
            comment: options.comment.as_ref().map(Spelled::spelling),
            encoding: options.encoding.as_ref().map(Spelled::spelling),
            source_column: options.source_column.as_ref().map(Spelled::spelling),
            target_column: options.target_column.as_ref().map(Spelled::spelling),
            weight_column: options.weight_column.as_ref().map(Spelled::spelling),
            column: options.columns.iter().map(Spelled::spelling).collect(),
            duplicates: (options.duplicates != Duplicates::Keep).then(|| options.duplicates.spelling()),
            skip_bad_rows: options.skip_bad_rows,
        }
    }

    /// The options, or which flag is wrong and why.
    pub fn options(&self) -> Result<InputOptions, String> {
        if self.no_header && self.header == Some(true) {
            return Err("header and no-header contradict each other".into());
        }
        Ok(InputOptions {
            format: parsed("format", &self.format)?.pop(),
            undirected: self.undirected,
            reverse: self.reverse,
            simple: self.simple,
            header: self.header.or(self.no_header.then_some(false)),
            separator: parsed("separator", &self.separator)?.pop(),
            decimal: parsed("decimal", &self.decimal)?.pop(),
            comment: parsed("comment", &self.comment)?.pop(),
            encoding: parsed("encoding", &self.encoding)?.pop(),
            source_column: parsed("source-column", &self.source_column)?.pop(),
            target_column: parsed("target-column", &self.target_column)?.pop(),
            weight_column: parsed("weight-column", &self.weight_column)?.pop(),
            columns: parsed("column", &self.column)?,
            duplicates: parsed("duplicates", &self.duplicates)?.pop().unwrap_or_default(),
            skip_bad_rows: self.skip_bad_rows,
        })
    }
}

pub(crate) fn parsed<'a, T: Spelled>(
    flag: &str,
    texts: impl IntoIterator<Item = &'a String>,
) -> Result<Vec<T>, String> {
    texts.into_iter().map(|text| text.parse().map_err(|fault| format!("{flag}: {fault}"))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_canonical_spelling_means_the_same_and_is_its_own() {
        let given = [
            json!({"format": "tsv", "separator": "tab", "decimal": "comma", "comment": "%", "no-header": true}),
            json!({"encoding": "latin1", "separator": " ", "comment": "none", "duplicates": "SUM", "simple": true}),
            json!({"source-column": "2", "target-column": " to ", "weight-column": " none", "column": ["a=3", "b=none"]}),
        ];
        for flags in given {
            let options = InputFlags::deserialize(flags).unwrap().options().unwrap();
            assert_ne!(options, InputOptions::default());
            assert_eq!(InputFlags::canonical(&options).options().unwrap(), options);
        }
    }
}
