//! Outputs that are tables or records in a database.

use std::fmt;
use std::sync::Arc;

use graphhost_export::Sheet;
use graphhost_formats::InputError;
use graphhost_graph::{Adjacency, Budget, Graph, ViewSpec};
use graphhost_stores::{Address, Holds, RecordOutput, TableOutput, WriteMode};

use crate::{Error, InputFiles, Output, Staged};

/// A database's part in the outputs.
pub(crate) enum StoreTarget {
    Table(TableOutput),
    Records(RecordOutput),
}

impl StoreTarget {
    /// `None` if the output is a file.
    pub fn of(output: &Output, mode: Option<WriteMode>, holds: Holds) -> Result<Option<Self>, Error> {
        let mode = mode.unwrap_or_default();
        let (path, format) = match output {
            Output::Records(store) => return Ok(Some(Self::Records(RecordOutput { store: store.clone(), mode }))),
            Output::At { path, format } => (path, format),
        };
        match Address::of(path).map_err(failure)?.filter(|address| !address.kind().holds_files()) {
            Some(address) if format.is_some() => Err(Error::Usage(format!("{address} is a table, and has no format"))),
            address => Ok(address.map(|address| Self::Table(TableOutput { address, mode, holds }))),
        }
    }

    /// Asks the database whether it is in the way. `results` are the algorithm's columns.
    pub fn check(&self, results: &[&str]) -> Result<(), Error> {
        match self {
            Self::Table(table) => table.check(),
            Self::Records(records) => records.check(results),
        }
        .map_err(failure)
    }

    pub fn replaces(&self, inputs: &InputFiles) -> bool {
        let (mode, is_input) = match self {
            Self::Table(table) => (table.mode, inputs.addresses().any(|input| input.has_place_of(&table.address))),
            Self::Records(records) => (records.mode, false),
        };
        let is_of_records = inputs.records.as_ref().is_some_and(|records| records.store.name() == self.to_string());
        mode == WriteMode::Replace && (is_input || is_of_records)
    }

    pub fn holds_edges(&self) -> bool {
        matches!(self, Self::Records(records) if records.holds_edges())
    }

    /// Each vertex's out-edges, if it [holds edges](Self::holds_edges).
    pub fn edges_of(&self, graph: &Graph, budget: &Budget) -> Result<Option<Arc<Adjacency>>, Error> {
        let view = || graph.view(ViewSpec { weights: true, ..ViewSpec::default() }, budget);
        Ok(self.holds_edges().then(view).transpose()?.map(|view| view.forward))
    }

    pub fn stage(
        &self,
        sheet: &Sheet,
        edges: Option<&Adjacency>,
        has_result: bool,
        budget: &Budget,
    ) -> Result<Staged, Error> {
        match self {
            Self::Table(table) => table.stage(sheet, budget),
            Self::Records(records) => records.stage(sheet, edges, has_result, budget),
        }
        .map(Staged::from)
        .map_err(failure)
    }
}

impl fmt::Display for StoreTarget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(table) => table.address.fmt(formatter),
            Self::Records(records) => records.store.name().fmt(formatter),
        }
    }
}

/// Fails if a write mode is given that no output would heed.
pub(crate) fn check_mode(mode: Option<WriteMode>, has_stores: bool) -> Result<(), Error> {
    match mode.is_some() && !has_stores {
        true => Err(Error::Usage("--write-mode is for a database, and a file is always replaced".into())),
        false => Ok(()),
    }
}

pub(crate) fn failure(error: graphhost_stores::Error) -> Error {
    InputError::from(error).into()
}
