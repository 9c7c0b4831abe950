//! A result that can be written later, in any format.

use std::fs::File;
use std::sync::Arc;

use graphhost_contract::Manifest;
use graphhost_engine::{Aggregate, Results};
use graphhost_export::{EdgeList, IdType, Out};
use graphhost_formats::ResultFile;
use graphhost_graph::{Adjacency, Budget, SharedBytes};
use serde::{Deserialize, Serialize};

use super::{Imported, StoredGraph};
use crate::load::map;
use crate::{Computed, Error};
use graphhost_answer::Outcome;
use graphhost_answer::Traits;

/// What a [`StoredJob`](super::StoredJob) wrote.
pub struct StoredResult {
    results: Results,
    aggregators: Vec<(String, Aggregate)>,
    traits: Traits,
    id_type: IdType,
    basis: Basis,
    graph: Option<Arc<Adjacency>>,
}

/// The graph as a job read it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Basis {
    pub directed: bool,
    pub ids_stay_text: bool,
    /// Whether its edges are surely those of the `.ghg` file. Skipping bad rows can leave an algorithm others.
    pub is_as_imported: bool,
}

/// The part of the file that is not tables.
#[derive(Serialize, Deserialize)]
struct About {
    algorithm: Traits,
    aggregators: Vec<(String, Exact)>,
    graph: Basis,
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
    (basis, graph): (Basis, Option<&Adjacency>),
    out: Out,
    budget: &Budget,
) -> Result<(), Error> {
    let exact = |(name, value): &(String, Aggregate)| match value {
        Aggregate::Float(value) => (name.clone(), Exact::Float { bits: value.to_bits() }),
        other => (name.clone(), Exact::Other(other.clone())),
    };
    let aggregators = computed.aggregators.iter().map(exact).collect();
    let about = About { algorithm: Traits::of(manifest), aggregators, graph: basis };
    let about = serde_json::to_vec(&about).expect("it is plain data");
    let Results { vertices, table, existing, edges } = &computed.results;
    ResultFile::write(vertices, (table, existing.as_deref()), edges.as_ref(), graph, &about, out, budget)
}

impl StoredResult {
    /// Maps a file, which nobody may rewrite.
    pub fn open(file: &File, budget: &Budget) -> Result<Self, Error> {
        Self::from_bytes(map(file)?, budget)
    }

    /// Checks the bytes, and uses them in place.
    pub fn from_bytes(bytes: SharedBytes, budget: &Budget) -> Result<Self, Error> {
        let damaged = |error: &dyn ToString| Error::Failed(error.to_string());
        let ResultFile { vertices, table, existing, edges, graph, about } = ResultFile::open(bytes, budget)
            .map_err(|error| error.stop().map_or_else(|| damaged(&error), |stop| stop.clone().into()))?;
        let About { algorithm, aggregators, graph: basis } =
            serde_json::from_slice(&about).map_err(|error| damaged(&error))?;
        let value = |(name, exact)| match exact {
            Exact::Float { bits } => (name, Aggregate::Float(f64::from_bits(bits))),
            Exact::Other(value) => (name, value),
        };
        Ok(Self {
            results: Results { vertices: Arc::new(vertices), table, existing, edges },
            aggregators: aggregators.into_iter().map(value).collect(),
            traits: algorithm,
            id_type: if basis.ids_stay_text { IdType::Text } else { IdType::Narrowest },
            basis,
            graph: graph.map(Arc::new),
        })
    }

    /// The edges that it was computed on, for a format that holds them: its own if it kept them, or else those of
    /// the graph, if that is still there. Nothing is parsed for this.
    pub fn edges(&self, graph: Option<(StoredGraph, Imported)>, budget: &Budget) -> Result<Option<EdgeList>, Error> {
        let refuse =
            |cause: &str| Err(Error::Usage(format!("{cause}; write a table, or submit the job with keep_edges")));
        Ok(Some(match (&self.graph, graph) {
            (Some(lists), _) => EdgeList::of_lists(lists.clone(), self.basis.directed, budget)?,
            (None, None) => return Ok(None),
            _ if !self.basis.is_as_imported => {
                return refuse("--skip-bad-rows left this job other edges than the stored graph has");
            }
            (None, Some((_, imported))) if imported.lacks_its_weights() => {
                return refuse("the stored graph's weights are faulty");
            }
            (None, Some((graph, _))) => EdgeList::new(&graph.open(budget)?, budget)?,
        }))
    }

    /// What can be asked of it.
    pub fn outcome(&self) -> Outcome<'_> {
        let Self { results, aggregators, traits, id_type, .. } = self;
        Outcome { results, aggregators, traits, id_type: *id_type }
    }
}
