//! Which part of a result to write, which of its rows, and in which format.

use graphhost_contract::Manifest;
use graphhost_contract::manifest::Weights;
use graphhost_export::{Best, Format};
use serde::{Deserialize, Serialize};

use crate::output::Content;
use crate::{Carry, Error};

/// One of the tables that a job gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    /// A row for each vertex.
    #[default]
    Vertices,
    /// A row for each edge.
    Edges,
    /// One row, of the aggregators' last values.
    Aggregators,
}

/// What to write of a result. Rows are filtered, then ordered, then paged.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The table.
    pub part: Part,
    /// Its format.
    pub format: Format,
    /// The vertex columns to write after the result's.
    pub carry: Carry,
    /// Only the rows of these vertices, or of their edges. Each is an id or else a comma-separated list.
    pub ids: Vec<String>,
    /// Order by the column with this heading, from this end.
    pub sort: Option<(String, Best)>,
    /// Only so many rows, best first unless they are sorted.
    pub top: Option<usize>,
    /// Pass over so many rows.
    pub offset: usize,
    /// The most rows to write after those.
    pub limit: Option<usize>,
}

/// What it takes to know of an algorithm to write its result. It is stored with one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Traits {
    pub name: String,
    pub weights: Weights,
    smallest_is_best: bool,
    mutates: bool,
    has_edge_results: bool,
    has_aggregators: bool,
}

impl Traits {
    pub fn of(manifest: &Manifest) -> Self {
        Self {
            name: manifest.name.clone(),
            weights: manifest.view.weights,
            // The manifest may say. Otherwise a first column that can be empty is taken for a distance.
            smallest_is_best: match manifest.hints.get("order") {
                Some(order) => order == "ascending",
                None => manifest.columns.first().is_some_and(|column| column.nullable),
            },
            mutates: manifest.mutates.is_some(),
            has_edge_results: !manifest.edge_columns.is_empty(),
            has_aggregators: !(manifest.aggregators.is_empty() && manifest.text_aggregators.is_empty()),
        }
    }

    pub fn best(&self) -> Best {
        if self.smallest_is_best { Best::Smallest } else { Best::Largest }
    }
}

impl Selection {
    /// All of a table.
    pub fn whole(part: Part, format: Format) -> Self {
        Self { part, format, carry: Carry::Usual, ids: Vec::new(), sort: None, top: None, offset: 0, limit: None }
    }

    /// Whether the format holds the graph's edges too.
    pub fn holds_graph(&self) -> bool {
        !self.format.is_table()
    }

    pub(crate) fn is_paged(&self) -> bool {
        self.offset > 0 || self.limit.is_some()
    }

    /// Fails if an algorithm's result cannot be written like this.
    pub(crate) fn check(&self, traits: &Traits) -> Result<(), Error> {
        let (part, format, name) = (self.part, self.format, &traits.name);
        Content::Result(part).check(format).map_err(Error::Usage)?;
        let chooses = !self.ids.is_empty() || self.sort.is_some() || self.is_paged();
        Err(Error::Usage(match part {
            Part::Edges if !traits.has_edge_results => {
                format!("{name} has no result for each edge; drop --edge-output")
            }
            Part::Aggregators if !traits.has_aggregators => {
                format!("{name} has no aggregators; drop --aggregator-output")
            }
            Part::Aggregators if chooses || self.top.is_some() => {
                "the aggregators are one row; ask for all of it".into()
            }
            _ if self.holds_graph() && self.top.is_some() => {
                format!("{format} holds the whole graph; drop --top, or write a table")
            }
            _ if self.holds_graph() && chooses => {
                format!("{format} holds the whole graph; ask for all rows, or for a table")
            }
            _ if self.holds_graph() && traits.mutates => {
                format!("{format} holds the graph as it was read, and {name} changes it; write a table")
            }
            _ if format == Format::Giraph && ![Carry::Usual, Carry::Named(Vec::new())].contains(&self.carry) => {
                "the giraph format holds one value; drop --carry, or write tsv".into()
            }
            _ => return Ok(()),
        }))
    }
}
