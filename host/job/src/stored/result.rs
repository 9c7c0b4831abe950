//! A result that can be written later, in any format.

use std::fs::File;
use std::sync::Arc;

use graphhost_contract::Manifest;
use graphhost_engine::{Aggregate, Results};
use graphhost_export::{EdgeList, IdType, Out};
use graphhost_formats::{Needs, ResultFile};
use graphhost_graph::{Budget, SharedBytes};
use serde::{Deserialize, Serialize};

use super::{Imported, StoredGraph};
use crate::input::kept_weight_use;
use crate::load::map;
use crate::outcome::Outcome;
use crate::selection::Traits;
use crate::{Computed, Error, Page, Selection};

/// What a [`StoredJob`](super::StoredJob) wrote.
pub struct StoredResult {
    results: Results,
    aggregators: Vec<(String, Aggregate)>,
    traits: Traits,
    id_type: IdType,
}

/// The part of the file that is not tables.
#[derive(Serialize, Deserialize)]
struct About {
    algorithm: Traits,
    aggregators: Vec<(String, Exact)>,
    ids_stay_text: bool,
}

/// JSON has no NaN and no infinity.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Exact {
    Float { bits: u64 },
    Other(Aggregate),
}

pub(super) fn write(
    computed: &Computed,
    manifest: &Manifest,
    id_type: IdType,
    out: Out,
    budget: &Budget,
) -> Result<(), Error> {
    let exact = |(name, value): &(String, Aggregate)| match value {
        Aggregate::Float(value) => (name.clone(), Exact::Float { bits: value.to_bits() }),
        other => (name.clone(), Exact::Other(other.clone())),
    };
    let aggregators = computed.aggregators.iter().map(exact).collect();
    let about = About { algorithm: Traits::of(manifest), aggregators, ids_stay_text: id_type == IdType::Text };
    let about = serde_json::to_vec(&about).expect("it is plain data");
    let Results { vertices, table, existing, edges } = &computed.results;
    ResultFile::write(vertices, (table, existing.as_deref()), edges.as_ref(), &about, out, budget)
}

impl StoredResult {
    /// Maps a file, which nobody may rewrite.
    pub fn open(file: &File, budget: &Budget) -> Result<Self, Error> {
        Self::from_bytes(map(file)?, budget)
    }

    /// Checks the bytes, and uses them in place.
    pub fn from_bytes(bytes: SharedBytes, budget: &Budget) -> Result<Self, Error> {
        let damaged = |error: &dyn ToString| Error::Failed(error.to_string());
        let ResultFile { vertices, table, existing, edges, about } = ResultFile::open(bytes, budget)
            .map_err(|error| error.stop().map_or_else(|| damaged(&error), |stop| stop.clone().into()))?;
        let About { algorithm, aggregators, ids_stay_text } =
            serde_json::from_slice(&about).map_err(|error| damaged(&error))?;
        let value = |(name, exact)| match exact {
            Exact::Float { bits } => (name, Aggregate::Float(f64::from_bits(bits))),
            Exact::Other(value) => (name, value),
        };
        Ok(Self {
            results: Results { vertices: Arc::new(vertices), table, existing, edges },
            aggregators: aggregators.into_iter().map(value).collect(),
            traits: algorithm,
            id_type: if ids_stay_text { IdType::Text } else { IdType::Narrowest },
        })
    }

    /// Finds the rows of a selection.
    pub fn page<'a>(&'a self, selection: &'a Selection, budget: &Budget) -> Result<Page<'a>, Error> {
        selection.check(&self.traits)?;
        self.outcome().page(selection, budget)
    }

    /// The edges of the graph that it was computed on, for a format that holds them.
    pub fn edges(&self, graph: &StoredGraph, imported: &Imported, budget: &Budget) -> Result<EdgeList, Error> {
        let (graph, _) = graph.load(imported, Needs::from(kept_weight_use(self.traits.weights)), &[], budget)?;
        if *graph.ids() != self.results.vertices.ids {
            let cause = format!("--skip-bad-rows left {} other rows than this format needs", self.traits.name);
            return Err(Error::Usage(format!("{cause}; write a table")));
        }
        Ok(EdgeList::new(&graph, budget)?)
    }

    pub(super) fn outcome(&self) -> Outcome<'_> {
        let Self { results, aggregators, traits, id_type } = self;
        Outcome { results, aggregators, best: traits.best(), id_type: *id_type }
    }
}
