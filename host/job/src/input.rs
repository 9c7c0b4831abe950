//! The input of a job: finding it, keeping outputs off it and loading it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use graphhost_formats::{InputOptions, Needs, Summary};
use graphhost_graph::{Budget, Graph};
use graphhost_stores::Records;

use crate::load::{InputFiles, load};
use crate::store::StoreTarget;
use crate::{Destination, Error, Phase, Watcher};

/// Where a graph is, and how to read it.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Files, folders, globs or URLs of edges, or `-` for standard input.
    pub edges: Vec<PathBuf>,
    /// The same for vertices and their columns.
    pub vertices: Vec<PathBuf>,
    /// A store's records of edges or of vertices, besides those.
    pub records: Option<Records>,
    /// What the files do not say for themselves.
    pub options: InputOptions,
}

/// An input whose files exist and will not be overwritten.
pub(crate) struct Found<'a> {
    pub files: InputFiles,
    pub options: &'a InputOptions,
}

impl Input {
    /// Finds the files, and checks that no output, named by its flag, replaces one of them, one of
    /// `also_read` or another output.
    pub(crate) fn find(&self, also_read: &[&Path], outputs: &[(&str, &Destination)]) -> Result<Found<'_>, Error> {
        let files = InputFiles { records: self.records.clone(), ..InputFiles::find(&self.edges, &self.vertices)? };
        let reads_stdin = self.edges.iter().chain(&self.vertices).any(|path| path == Path::new("-"));
        for (index, &(flag, output)) in outputs.iter().enumerate() {
            let stdin = reads_stdin.then_some(Path::new("/dev/stdin"));
            let mut inputs = files.paths().chain(also_read.iter().copied().chain(stdin).map(Into::into));
            if let Some(input) = files.addresses().find(|input| output.replaces_object(input)) {
                return Err(Error::Usage(format!("{flag} would overwrite the input {input}")));
            }
            if let Some(input) = inputs.find(|input| output.replaces(input)) {
                return Err(Error::Usage(format!("{flag} would overwrite the input {}", input.display())));
            }
            if let Some((other, _)) = outputs[..index].iter().find(|(_, other)| output.collides_with(other)) {
                return Err(Error::Usage(format!("{other} and {flag} both name {output}")));
            }
        }
        Ok(Found { files, options: &self.options })
    }
}

impl Found<'_> {
    /// Checks that no store, named by its flag, replaces an input, is another output or is in one of the `files`.
    pub(crate) fn check_stores(
        &self,
        stores: &[(&str, &StoreTarget)],
        files: &[(&str, &Destination)],
    ) -> Result<(), Error> {
        stores.iter().enumerate().try_for_each(|(index, (flag, store))| {
            if store.replaces(&self.files) {
                return Err(Error::Usage(format!("{flag} would replace the input {store}")));
            }
            let is_twice =
                |other: &StoreTarget| other.address().zip(store.address()).is_some_and(|(a, b)| a.overlaps(b));
            let as_store = stores[..index].iter().find(|(_, other)| is_twice(other)).map(|(other, _)| other);
            let own = store.file().and_then(|file| Destination::new(&file).ok());
            let as_file = files.iter().find(|(_, file)| own.as_ref().is_some_and(|own| own.collides_with(file)));
            match as_store.or(as_file.map(|(other, _)| other)) {
                Some(other) => Err(Error::Usage(format!("{other} and {flag} both name {store}"))),
                None => Ok(()),
            }
        })
    }

    pub(crate) fn load(
        &self,
        needs: impl Into<Needs>,
        budget: &Budget,
        watcher: &Arc<dyn Watcher>,
    ) -> Result<(Graph, Summary), Error> {
        watcher.phase(Phase::Reading { bytes: self.files.total_bytes() });
        let reader = watcher.clone();
        let (graph, summary) = load(&self.files, self.options, needs, budget, Arc::new(move |n| reader.read(n)))?;
        watcher.loaded(&graph, &summary);
        watcher.phase(Phase::Building);
        Ok((graph, summary))
    }
}
