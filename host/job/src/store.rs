//! Outputs that are tables or records in a database.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use graphhost_export::Sheet;
use graphhost_formats::InputError;
use graphhost_graph::{Adjacency, Budget, Graph, ViewSpec};
use graphhost_stores::{Address, DataStore, Holds, Kind, RecordOutput, TableOutput, WriteMode};
use same_file::is_same_file;

use crate::{Carry, Error, InputFiles, Output, Selection, Staged};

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

    pub fn address(&self) -> Option<&Address> {
        match self {
            Self::Table(table) => Some(&table.address),
            Self::Records(records) => records.store.address(),
        }
    }

    /// The local file that it is in, if it is.
    pub fn file(&self) -> Option<PathBuf> {
        match self {
            Self::Table(table) => table.address.file().map(Into::into),
            Self::Records(records) => file_of(&*records.store),
        }
    }

    pub fn replaces(&self, inputs: &InputFiles) -> bool {
        let (Self::Table(TableOutput { mode, .. }) | Self::Records(RecordOutput { mode, .. })) = self;
        let is_input = match (self.address(), self.file()) {
            (Some(address), _) => inputs.addresses().any(|input| input.overlaps(address)),
            (None, file) => {
                file.is_some_and(|file| inputs.paths().any(|path| is_same_file(path, &file).unwrap_or(false)))
            }
        };
        *mode == WriteMode::Replace && is_input
    }

    /// Whether it changes as the rows are sent, and so should be written after all that could still fail.
    pub fn lacks_transactions(&self) -> bool {
        let kind = self.address().map(Address::kind);
        kind == Some(Kind::Redis) || (kind == Some(Kind::MongoDb) && matches!(self, Self::Records(_)))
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

/// The name of a store that has no URL may be the path of its file.
pub(crate) fn file_of(store: &dyn DataStore) -> Option<PathBuf> {
    match store.address() {
        Some(address) => address.file().map(Into::into),
        None => Some(PathBuf::from(store.name())).filter(|path| !path.is_dir()),
    }
}

/// What a store gets of a selection. An upsert carries only the columns that are asked for, since it would write them
/// over the user's own.
pub fn for_store(selection: Selection, mode: Option<WriteMode>) -> Selection {
    match (&selection.carry, mode) {
        (Carry::Usual, Some(WriteMode::Upsert)) => Selection { carry: Carry::Named(Vec::new()), ..selection },
        _ => selection,
    }
}

/// Fails if a write mode is given that no output would heed.
pub(crate) fn check_mode(mode: Option<WriteMode>, has_stores: bool) -> Result<(), Error> {
    match mode.is_some() && !has_stores {
        true => Err(Error::Usage("--write-mode is for a database, and a file is always replaced".into())),
        false => Ok(()),
    }
}

/// A store's error as a job's.
pub fn failure(error: graphhost_stores::Error) -> Error {
    InputError::from(error).into()
}
