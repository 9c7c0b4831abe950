//! Which part of a result to write, which of its rows, and in which format.

use graphhost_contract::Manifest;
use graphhost_contract::manifest::Weights;
use graphhost_export::{Best, Format};
use serde::{Deserialize, Serialize};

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

impl Part {
    /// Fails, and names the formats that would do, unless this one can hold the table.
    pub fn check(self, format: Format) -> Result<(), String> {
        match self {
            Self::Vertices => check_format(format, "results", Format::holds_results),
            Self::Edges => check_format(format, "a result for each edge", Format::is_table),
            Self::Aggregators => {
                check_format(format, "aggregators", |format| format.is_table() && format != Format::Giraph)
            }
        }
    }
}

/// Fails, and names the formats that would do, unless this one `holds` what is to be written.
pub fn check_format(format: Format, what: &str, holds: fn(Format) -> bool) -> Result<(), String> {
    if holds(format) {
        return Ok(());
    }
    let names: Vec<_> = Format::ALL.iter().filter(|&&format| holds(format)).map(|format| format.name()).collect();
    Err(format!("{format} does not hold {what}; these formats do: {}", names.join(", ")))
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
pub struct Traits {
    /// The name in its manifest.
    pub name: String,
    /// What it makes of weights.
    pub weights: Weights,
    smallest_is_best: bool,
    mutates: bool,
    has_edge_results: bool,
    has_aggregators: bool,
}

impl Traits {
    /// From its manifest.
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

    /// Which end of its first column is best.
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
    pub fn check(&self, traits: &Traits) -> Result<(), Error> {
        let (part, format, name) = (self.part, self.format, &traits.name);
        part.check(format).map_err(Error::Usage)?;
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
