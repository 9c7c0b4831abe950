//! A job's files, checked before any work is done, whichever process does it.

use std::path::Path;

use graphhost_contract::Manifest;
use graphhost_export::Out;

use crate::input::Found;
use crate::output::{Content, Target};
use crate::{Algorithm, Destination, Error, InputFiles, Job, Part, Phase, Selection, Staged, Stats, Watcher};
use graphhost_answer::Traits;

/// The inputs exist, and each output can be written, suits the algorithm and replaces no input.
pub struct Plan<'a> {
    pub(crate) input: Found<'a>,
    /// Files come before streams, which cannot be taken back if a file fails.
    targets: Vec<(&'static str, Selection, Target)>,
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
        let mut targets = Vec::new();
        for (flag, part, output) in outputs {
            let Some(output) = output else { continue };
            let target = output.check(Content::Result(part))?;
            let mut selection = Selection::whole(part, target.format);
            if part == Part::Vertices {
                (selection.top, selection.carry) = (self.top, self.carry.clone());
            }
            targets.push((flag, selection, target));
        }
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
        self.settings.check_checkpoints(self.checkpoints.is_some())?;
        Ok(Plan { input: self.input.find(&self.other_files(), &outputs)?, targets, stats })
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

    /// What is to be written of the result for each vertex, if anything.
    pub fn of_vertices(&self) -> Option<&Selection> {
        self.targets.iter().map(|(_, selection, _)| selection).find(|selection| selection.part == Part::Vertices)
    }

    /// Has `write` fill every output, and then writes what `stats` gives. They are ready to be [committed](crate::commit).
    pub fn stage(
        &self,
        watcher: &dyn Watcher,
        write: impl Fn(&Selection, Out) -> Result<(), Error>,
        stats: impl FnOnce() -> Stats,
    ) -> Result<(Vec<Staged>, Stats), Error> {
        let mut destinations = self.targets.iter().map(|(.., target)| &target.destination).chain(&self.stats);
        watcher.phase(Phase::Writing { to_stream: destinations.any(Destination::is_stream) });
        let staged = self.targets.iter().map(|(_, selection, target)| target.stage(|out| write(selection, out)));
        let (mut staged, stats) = (staged.collect::<Result<Vec<_>, _>>()?, stats());
        if let Some(file) = &self.stats {
            let json = serde_json::to_string_pretty(&stats).expect("stats are plain data");
            staged.push(file.stage(|out| Ok(writeln!(out, "{json}")?))?);
        }
        Ok((staged, stats))
    }
}
