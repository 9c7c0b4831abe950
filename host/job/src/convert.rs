//! Writing a graph in another format.

use std::path::PathBuf;
use std::sync::Arc;

use graphhost_export::{Conversion, Format, Loss, Sheet, write_sheet};
use graphhost_formats::{Needs, Summary, USUAL_VIEW, WeightUse, shown, write_ghg};
use graphhost_graph::{Budget, ViewSpec};
use graphhost_stores::{Holds, WriteMode};

use crate::output::{Content, Target};
use crate::store::{StoreTarget, check_mode};
use crate::{Algorithm, Error, Input, Output, Phase, Session, Staged, Watcher, commit};
use graphhost_answer::{id_type, property};

/// One graph, from any format or store to any other.
#[derive(Clone, Debug)]
pub struct Convert {
    /// The graph.
    pub input: Input,
    /// Where it goes.
    pub output: Output,
    /// Where to write a table of the vertices, for what the graph's format cannot say about them.
    pub output_vertices: Option<PathBuf>,
    /// What to do about an output's table or records, if they exist. The default is to refuse.
    pub write_mode: Option<WriteMode>,
    /// Leave out what the format cannot hold, instead of refusing.
    pub lossy: bool,
    /// The algorithms whose views and edge inputs a `.ghg` file holds. The default is the view that most use.
    pub prepare: Option<Vec<String>>,
}

/// What a conversion wrote.
#[derive(Debug)]
pub struct Converted {
    /// The name of the format, or what the store got.
    pub format: &'static str,
    /// What was left out, and what it takes to read the output back: a line each.
    pub notes: Vec<String>,
}

/// One output.
enum Receiver {
    File(Target),
    Store(StoreTarget),
}

impl Receiver {
    fn of(output: &Output, mode: Option<WriteMode>, content: Content) -> Result<Self, Error> {
        let holds = if matches!(content, Content::Vertices) { Holds::Vertices } else { Holds::Edges };
        StoreTarget::of(output, mode, holds)?
            .map_or_else(|| output.check(content).map(Self::File), |store| Ok(Self::Store(store)))
    }

    /// The format that holds what this does, and what messages call it.
    fn format(&self) -> (Format, &'static str) {
        match self {
            Self::File(file) => (file.format, file.format.name()),
            Self::Store(StoreTarget::Table(_)) => (Format::Parquet, "a table"),
            Self::Store(StoreTarget::Records(_)) => (Format::Parquet, "a set of records"),
        }
    }

    fn stage(&self, sheet: &Sheet, budget: &Budget) -> Result<Staged, Error> {
        match self {
            Self::File(file) => file.stage(|out| Ok(write_sheet(sheet, file.format, out, budget)?)),
            Self::Store(store) => store.stage(sheet, None, false, budget),
        }
    }
}

impl Convert {
    /// Converts. A failure changes no file.
    pub fn run(&self, session: &Session, watcher: Arc<dyn Watcher>) -> Result<Converted, Error> {
        session.install(|| self.run_in_pool(session.budget(), &watcher))
    }

    fn run_in_pool(&self, budget: &Budget, watcher: &Arc<dyn Watcher>) -> Result<Converted, Error> {
        let target = Receiver::of(&self.output, self.write_mode, Content::Graph)?;
        let beside = self.output_vertices.clone().map(|path| Output::At { path, format: None });
        let beside = beside.map(|beside| Receiver::of(&beside, self.write_mode, Content::Vertices)).transpose()?;
        let (mut files, mut stores) = (Vec::new(), Vec::new());
        for (flag, receiver) in
            [("--output", &target)].into_iter().chain(beside.iter().map(|it| ("--output-vertices", it)))
        {
            match receiver {
                Receiver::File(file) => files.push((flag, &file.destination)),
                Receiver::Store(store) => stores.push((flag, store)),
            }
        }
        check_mode(self.write_mode, !stores.is_empty())?;
        let (format, name) = target.format();
        let (views, needs) = self.preparations(format, name, budget)?;
        let input = self.input.find(&[], &files)?;
        input.check_stores(&stores, &files)?;
        stores.iter().try_for_each(|(_, store)| store.check(&[]))?;
        let (graph, summary) = input.load(needs, budget, watcher)?;

        let edge_note = self.accept_edge_columns(&summary, format)?;
        // A .ghg file loses nothing more, and does not need the edges spelled out.
        let conversion = || Conversion::new(&graph, format, id_type(&graph, &summary), budget);
        let conversion = (format != Format::Ghg || beside.is_some()).then(conversion).transpose()?;
        let mut losses = conversion.as_ref().map_or(&[][..], Conversion::losses).to_vec();
        if let Receiver::Store(StoreTarget::Records(records)) = &target {
            losses = records.losses(&graph, losses);
        }
        let mut notes = self.accept(&losses, name)?;
        notes.extend(edge_note);
        if format == Format::EdgeList && graph.is_weighted() {
            notes.push("the weights are in column 3; read them with --weight-column 3".into());
        }

        watcher.phase(Phase::Writing { to_stream: files.iter().any(|(_, output)| output.is_stream()) });
        let mut staged = vec![match (&target, conversion.as_ref().filter(|_| format != Format::Ghg)) {
            (Receiver::File(file), None) => file.stage(|out| write_ghg(&graph, &views, out, budget))?,
            (Receiver::File(file), Some(conversion)) => file.stage(|out| Ok(conversion.write(out, budget)?))?,
            (Receiver::Store(store @ StoreTarget::Records(_)), Some(conversion)) => {
                store.stage(&conversion.vertex_sheet(), store.edges_of(&graph, budget)?.as_deref(), false, budget)?
            }
            (_, Some(conversion)) => target.stage(&conversion.edge_sheet(), budget)?,
            (Receiver::Store(_), None) => unreachable!("only a file has the format ghg"),
        }];
        if let (Some(beside), Some(conversion)) = (&beside, &conversion) {
            staged.push(beside.stage(&conversion.vertex_sheet(), budget)?);
        }
        budget.check()?;
        commit(&staged)?;
        Ok(Converted { format: name, notes })
    }

    /// The views to store, and what to read for them.
    fn preparations(&self, format: Format, name: &str, budget: &Budget) -> Result<(Vec<ViewSpec>, Needs), Error> {
        let (mut views, mut needs) = (Vec::new(), Needs::from(WeightUse::Signed));
        let Some(algorithms) = &self.prepare else { return Ok((vec![USUAL_VIEW], needs)) };
        if format != Format::Ghg {
            return Err(Error::Usage(format!("--prepare is for .ghg files, and the output is {name}")));
        }
        for name in algorithms {
            let algorithm = Algorithm::open(name, None, budget)?;
            let inputs = &algorithm.manifest().edge_inputs;
            // A view with edge inputs is built by each run.
            views.extend(inputs.is_empty().then(|| algorithm.view_spec()));
            for input in inputs.iter().map(property) {
                match needs.of_edges.iter_mut().find(|known| known.name == input.name) {
                    None => needs.of_edges.push(input),
                    Some(known) if known.kind == input.kind => known.optional &= input.optional,
                    Some(_) => {
                        let cause = format!("the algorithms of --prepare read `{}` as different types", input.name);
                        return Err(Error::Usage(format!("{cause}; make a file for each")));
                    }
                }
            }
        }
        Ok((views, needs))
    }

    /// No format gets the edges' other columns. A run that needs one of them refuses a `.ghg` file, but could miss its weights.
    fn accept_edge_columns(&self, summary: &Summary, format: Format) -> Result<Option<String>, Error> {
        if summary.other_columns.is_empty() {
            return Ok(None);
        }
        let names: Vec<_> = summary.other_columns.iter().map(|name| shown(name)).collect();
        let noun = if names.len() == 1 { "column" } else { "columns" };
        let loss = match format {
            Format::Ghg => format!("edges lose {noun} {}, which no algorithm of --prepare reads", names.join(", ")),
            _ => format!("edges keep only their ends and a weight, and lose {noun} {}", names.join(", ")),
        };
        let keep = match &summary.possible_weights {
            _ if self.lossy => return Ok(Some(loss)),
            None if format == Format::Ghg => return Ok(Some(loss)),
            None => String::new(),
            Some(name) => format!("name the weights, such as {}, with --weight-column, or ", shown(name)),
        };
        Err(Error::Usage(format!("{loss}; {keep}pass --lossy")))
    }

    /// A note for each loss, or a refusal unless losses are allowed.
    fn accept(&self, losses: &[Loss], format: &str) -> Result<Vec<String>, Error> {
        let is_made_up_for = |loss: &Loss| loss.is_about_vertices() && self.output_vertices.is_some();
        let lost: Vec<_> = losses.iter().filter(|loss| !is_made_up_for(loss)).collect();
        if self.lossy || lost.is_empty() {
            let note = |loss| match is_made_up_for(loss) {
                true => format!("only the table of vertices holds {loss}"),
                false => format!("{format} does not hold {loss}"),
            };
            return Ok(losses.iter().map(note).collect());
        }
        let list: Vec<_> = lost.iter().map(ToString::to_string).collect();
        let beside = match lost.iter().any(|loss| loss.is_about_vertices()) {
            true => "add a table of the vertices with --output-vertices FILE, ",
            false => "",
        };
        let list = list.join(", nor ");
        Err(Error::Usage(format!("{format} cannot hold {list}; {beside}write .ghg or .graphml, or pass --lossy")))
    }
}
