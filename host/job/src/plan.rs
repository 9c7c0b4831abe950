//! A job's files, checked before any work is done, whichever process does it.

use std::path::Path;

use graphhost_contract::Manifest;
use graphhost_export::{Format, Out};
use graphhost_graph::{Adjacency, Budget};
use graphhost_stores::{Address, Holds};

use crate::input::Found;
use crate::output::{Content, Target};
use crate::store::{StoreTarget, check_mode, failure, for_store};
use crate::{Algorithm, Destination, Error, InputFiles, Job, Part, Phase, Selection, Staged, Stats, Watcher};
use graphhost_answer::{Outcome, Traits};

/// The inputs exist, and each output can be written, suits the algorithm and replaces no input.
pub struct Plan<'a> {
    pub(crate) input: Found<'a>,
    /// Files come before streams, which cannot be taken back if a file fails.
    targets: Vec<(&'static str, Selection, Target)>,
    stores: Vec<(&'static str, Selection, StoreTarget)>,
    stats: Option<Destination>,
}

impl Job {
    /// Checks the job's files, given its algorithm's manifest.
    pub fn plan(&self, manifest: &Manifest) -> Result<Plan<'_>, Error> {
        let outputs = [
            ("--output", Part::Vertices, &self.output),
            ("--edge-output", Part::Edges, &self.edge_output),
            ("--aggregator-output", Part::Aggregators, &self.aggregator_output),
        ];
        let (mut targets, mut stores) = (Vec::new(), Vec::new());
        for (flag, part, output) in outputs {
            let Some(output) = output else { continue };
            let holds = if part == Part::Vertices { Holds::Vertices } else { Holds::Edges };
            match StoreTarget::of(output, self.write_mode, holds)? {
                Some(StoreTarget::Records(_)) if part != Part::Vertices => {
                    return Err(Error::Usage(format!("{flag} takes a file or a table, and no records")));
                }
                Some(store) => {
                    stores.push((flag, for_store(self.selection(part, Format::Csv), self.write_mode), store))
                }
                None => {
                    let target = output.check(Content::Result(part))?;
                    targets.push((flag, self.selection(part, target.format), target));
                }
            }
        }
        stores.sort_by_key(|(.., store)| store.lacks_transactions());
        check_mode(self.write_mode, !stores.is_empty())?;
        targets.sort_by_key(|(.., target)| target.destination.is_stream());
        let mut outputs: Vec<_> = targets.iter().map(|(flag, _, target)| (*flag, &target.destination)).collect();
        let mut on_stdout = outputs.iter().filter(|(_, destination)| destination.is_stdout());
        if let Some(((first, _), (second, _))) = on_stdout.next().zip(on_stdout.next()) {
            return Err(Error::Usage(format!("{first} and {second} both go to standard output; name a file for one")));
        }
        let traits = Traits::of(manifest);
        targets.iter().try_for_each(|(_, selection, _)| selection.check(&traits))?;
        let stats = self.stats.as_deref().map(Destination::new).transpose()?;
        outputs.extend(stats.iter().map(|file| ("--stats", file)));
        if let Some(checkpoints) = &self.checkpoints
            && Address::of(&checkpoints.folder).map_err(failure)?.is_some()
        {
            return Err(Error::Usage("--checkpoint takes a local folder, and no URL".into()));
        }
        self.settings.check_checkpoints(self.checkpoints.is_some())?;
        let input = self.input.find(&self.other_files(), &outputs)?;
        input.check_stores(&Vec::from_iter(stores.iter().map(|(flag, _, store)| (*flag, store))), &outputs)?;
        for (_, selection, store) in &stores {
            selection.check(&traits)?;
            if store.holds_edges() && (self.top.is_some() || manifest.mutates.is_some()) {
                let fix = "with --top, or an algorithm that changes the graph, use a schema without edges";
                return Err(Error::Usage(format!("the records of {store} hold the whole graph as it was read; {fix}")));
            }
            store.check(&Vec::from_iter(manifest.columns.iter().map(|column| column.name.as_str())))?;
        }
        Ok(Plan { input, targets, stores, stats })
    }

    fn selection(&self, part: Part, format: Format) -> Selection {
        match Selection::whole(part, format) {
            whole if part == Part::Vertices => Selection { top: self.top, carry: self.carry.clone(), ..whole },
            whole => whole,
        }
    }

    /// The component and the `@FILE` lists, which are inputs too.
    fn other_files(&self) -> Vec<&Path> {
        let component = Algorithm::bundled_component(&self.algorithm).is_none().then_some(self.algorithm.as_str());
        let lists = self.params.iter().filter_map(|(_, value)| value.strip_prefix('@'));
        component.into_iter().chain(lists).map(Path::new).collect()
    }
}

impl Plan<'_> {
    /// The files of the graph.
    pub fn files(&self) -> &InputFiles {
        &self.input.files
    }

    /// What is to be written to a file of the result for each vertex, if anything.
    pub fn of_vertices(&self) -> Option<&Selection> {
        self.targets.iter().map(|(_, selection, _)| selection).find(|selection| selection.part == Part::Vertices)
    }

    /// Whether an input or an output is in a database.
    pub fn uses_databases(&self) -> bool {
        let files = self.files();
        !self.stores.is_empty() || files.records.is_some() || files.addresses().any(|at| !at.kind().holds_files())
    }

    /// The output whose records hold the graph's edges, if one does.
    pub(crate) fn store_of_edges(&self) -> Option<&StoreTarget> {
        self.stores.iter().map(|(.., store)| store).find(|store| store.holds_edges())
    }

    /// Sends the outputs that are in databases.
    pub(crate) fn stage_stores(
        &self,
        outcome: Outcome,
        edges: Option<&Adjacency>,
        budget: &Budget,
    ) -> Result<Vec<Staged>, Error> {
        let has_result = !outcome.results.table.columns.is_empty();
        let stage = |(_, selection, store): &(_, Selection, StoreTarget)| {
            store.stage(&outcome.page(selection, budget)?.sheet(), edges, has_result, budget)
        };
        self.stores.iter().map(stage).collect()
    }

    /// Has `write` fill every file, and then writes what `stats` gives. They are ready to be [committed](crate::commit).
    pub fn stage(
        &self,
        watcher: &dyn Watcher,
        write: impl Fn(&Selection, Out) -> Result<(), Error>,
        stats: impl FnOnce() -> Result<Stats, Error>,
    ) -> Result<(Vec<Staged>, Stats), Error> {
        let mut destinations = self.targets.iter().map(|(.., target)| &target.destination).chain(&self.stats);
        watcher.phase(Phase::Writing { to_stream: destinations.any(Destination::is_stream) });
        let staged = self.targets.iter().map(|(_, selection, target)| target.stage(|out| write(selection, out)));
        let (mut staged, stats) = (staged.collect::<Result<Vec<_>, _>>()?, stats()?);
        if let Some(file) = &self.stats {
            let json = serde_json::to_string_pretty(&stats).expect("stats are plain data");
            staged.push(file.stage(|out| Ok(writeln!(out, "{json}")?))?);
        }
        Ok((staged, stats))
    }
}
