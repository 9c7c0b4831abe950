//! A graph that is parsed once, before it is known what will run on it.
//!
//! How files are read depends on the algorithm: its weights are checked only if it uses them, and its input columns
//! are parsed as its types. So the files are kept beside the `.ghg` file, for the jobs that would read them otherwise.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use graphhost_formats::{ColumnChoice, Format, InputOptions, Needs, Summary, WeightUse, pour_ghg};
use graphhost_graph::{Budget, Graph};
use serde::{Deserialize, Serialize};

use crate::load::load;
use crate::{Error, InputFiles, Place, Source};

/// The files of a stored graph.
#[derive(Clone, Debug)]
pub struct StoredGraph {
    /// As they came.
    pub originals: InputFiles,
    /// How to read those. A choice of column holds for each algorithm that has such an input.
    pub options: InputOptions,
    /// Where their parsed form is kept.
    pub ghg: PathBuf,
}

/// What a graph's files were found to hold. It is stored, so its fields keep their meanings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Imported {
    /// The number of vertices.
    pub vertices: usize,
    /// The number of edges. An undirected edge counts once.
    pub edges: usize,
    /// Whether edges lead one way.
    pub directed: bool,
    /// The name of the edges' format.
    pub format: String,
    /// Where the weights are, if there are any.
    pub weights: Option<String>,
    /// Why some algorithms, or all, cannot use them.
    pub weights_fault: Option<String>,
    /// The vertices' columns.
    pub vertex_columns: Vec<String>,
    /// The edges' columns besides their ends and weights.
    pub edge_columns: Vec<String>,
    /// What was assumed or skipped.
    pub notes: Vec<String>,
    skipped_rows: u64,
    has_unused_numbers: bool,
    /// The strictest that the weights passed.
    check: WeightCheck,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum WeightCheck {
    None,
    Finite,
    NotNegative,
}

impl WeightCheck {
    fn of(weights: WeightUse) -> Self {
        match weights {
            WeightUse::Unused => Self::None,
            WeightUse::Signed => Self::Finite,
            WeightUse::Strengths | WeightUse::Lengths => Self::NotNegative,
        }
    }
}

impl StoredGraph {
    /// Parses the files on the current rayon pool, and writes the `.ghg` file. It fails only if every job would.
    pub fn import(&self, budget: &Budget) -> Result<Imported, Error> {
        let options = InputOptions { columns: Vec::new(), ..self.options.clone() };
        let read = |weights| read(&self.originals, &options, Needs::from(weights), budget).map(|it| (weights, it));
        let (mut outcome, mut weights_fault) = (read(WeightUse::Strengths), None);
        for laxer in [WeightUse::Signed, WeightUse::Unused] {
            if let Err(Error::Usage(fault)) = outcome {
                (outcome, weights_fault) = (read(laxer), Some(fault));
            }
        }
        let (weights, (graph, summary)) = outcome?;
        let imported = Imported {
            vertices: graph.vertex_count(),
            edges: graph.edge_count(),
            directed: graph.is_directed(),
            format: summary.origin().into(),
            weights: summary.weights,
            weights_fault,
            vertex_columns: graph.columns().iter().map(|column| column.name.clone()).collect(),
            edge_columns: summary.other_columns,
            notes: summary.notes,
            skipped_rows: summary.skipped_rows,
            has_unused_numbers: summary.possible_weights.is_some(),
            check: WeightCheck::of(weights),
        };
        let mut file = BufWriter::new(File::create(&self.ghg)?);
        pour_ghg::<Error>(graph, &mut file, budget)?;
        file.flush()?;
        Ok(imported)
    }

    /// What reading the files would give, from the `.ghg` file wherever that is the same.
    pub(crate) fn load(
        &self,
        imported: &Imported,
        needs: Needs,
        columns: &[ColumnChoice],
        budget: &Budget,
    ) -> Result<(Graph, Summary), Error> {
        let inputs = || needs.of_vertices.iter().chain(&needs.of_edges).map(|input| &input.name);
        let is_left_open = |input: &String| !columns.iter().any(|choice| choice.is_for(input));
        let applies = |choice: &&ColumnChoice| inputs().any(|input| choice.is_for(input) && is_left_open(input));
        let columns = self.options.columns.iter().filter(applies).chain(columns).cloned().collect();
        let options = InputOptions { columns, ..self.options.clone() };
        if imported.serves(&needs, &options) {
            match self.parsed(needs.clone(), budget) {
                // The files give the same fault with its line.
                Err(Error::Usage(_)) => {}
                other => return other.map(|(graph, summary)| (graph, imported.summary(self, summary))),
            }
        }
        read(&self.originals, &options, needs, budget)
    }

    /// The graph as it was imported.
    pub fn open(&self, budget: &Budget) -> Result<Graph, Error> {
        Ok(self.parsed(WeightUse::Signed.into(), budget)?.0)
    }

    fn parsed(&self, needs: Needs, budget: &Budget) -> Result<(Graph, Summary), Error> {
        let size = self.ghg.metadata().ok().map(|metadata| metadata.len());
        let file = Source { name: "graph.ghg".into(), place: Place::File(self.ghg.clone()), size };
        read(&InputFiles { edges: vec![file], ..InputFiles::default() }, &InputOptions::default(), needs, budget)
    }
}

fn read(files: &InputFiles, options: &InputOptions, needs: Needs, budget: &Budget) -> Result<(Graph, Summary), Error> {
    Ok(load(files, options, needs, budget, Arc::new(|_| {}))?)
}

impl Imported {
    pub(super) fn lacks_its_weights(&self) -> bool {
        self.check == WeightCheck::None
    }

    /// Whether a job that read the graph like this surely has the imported edges.
    pub(super) fn is_read_as(&self, summary: &Summary) -> bool {
        summary.skipped_rows == self.skipped_rows && (self.skipped_rows == 0 || summary.notes == self.notes)
    }

    fn serves(&self, needs: &Needs, options: &InputOptions) -> bool {
        let check = WeightCheck::of(needs.weights);
        // A laxer check could keep rows that the import skipped.
        let keeps_the_same_rows = self.skipped_rows == 0 || self.weights.is_none();
        let weights_agree = check == self.check || (check < self.check && keeps_the_same_rows);
        let would_ask = needs.weights == WeightUse::Lengths && self.has_unused_numbers;
        let vertex_inputs_are_plain = needs.of_vertices.is_empty()
            || (options.decimal.is_none()
                && needs.of_vertices.iter().all(|input| self.vertex_columns.contains(&input.name)));
        weights_agree
            && !would_ask
            && vertex_inputs_are_plain
            && needs.of_edges.is_empty()
            && options.columns.is_empty()
    }

    /// The summary of the files, in place of that of the `.ghg` file.
    fn summary(&self, graph: &StoredGraph, of_ghg: Summary) -> Summary {
        Summary {
            format: self.format.parse().unwrap_or(Format::Ghg),
            files: graph.originals.edges.len(),
            weights: self.weights.clone(),
            skipped_rows: self.skipped_rows,
            notes: self.notes.clone(),
            ..of_ghg
        }
    }
}
