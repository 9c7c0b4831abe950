//! Writing a graph in another format.

use std::path::PathBuf;
use std::sync::Arc;

use graphhost_export::{Conversion, Format, Loss, write_sheet};
use graphhost_formats::{Needs, Summary, USUAL_VIEW, WeightUse, shown, write_ghg};
use graphhost_graph::{Budget, ViewSpec};

use crate::output::Content;
use crate::{Algorithm, Error, Input, Output, Phase, Session, Watcher, commit};
use graphhost_answer::{id_type, property};

/// One graph, from any format to any other.
#[derive(Clone, Debug)]
pub struct Convert {
    /// The graph.
    pub input: Input,
    /// Where it goes.
    pub output: Output,
    /// Where to write a table of the vertices, for what the graph's format cannot say about them.
    pub output_vertices: Option<PathBuf>,
    /// Leave out what the format cannot hold, instead of refusing.
    pub lossy: bool,
    /// The algorithms whose views and edge inputs a `.ghg` file holds. The default is the view that most use.
    pub prepare: Option<Vec<String>>,
}

/// What a conversion wrote.
#[derive(Debug)]
pub struct Converted {
    /// The format.
    pub format: Format,
    /// What was left out, and what it takes to read the output back: a line each.
    pub notes: Vec<String>,
}

impl Convert {
    /// Converts. A failure changes no file.
    pub fn run(&self, session: &Session, watcher: Arc<dyn Watcher>) -> Result<Converted, Error> {
        session.install(|| self.run_in_pool(session.budget(), &watcher))
    }

    fn run_in_pool(&self, budget: &Budget, watcher: &Arc<dyn Watcher>) -> Result<Converted, Error> {
        let target = self.output.check(Content::Graph)?;
        let (views, needs) = self.preparations(target.format, budget)?;
        let beside = self.output_vertices.clone().map(|path| Output { path, format: None }.check(Content::Vertices));
        let beside = beside.transpose()?;
        let mut outputs = vec![("--output", &target.destination)];
        outputs.extend(beside.iter().map(|beside| ("--output-vertices", &beside.destination)));
        let (graph, summary) = self.input.find(&[], &outputs)?.load(needs, budget, watcher)?;

        let format = target.format;
        let edge_note = self.accept_edge_columns(&summary, format)?;
        // A .ghg file loses nothing more, and does not need the edges spelled out.
        let conversion = || Conversion::new(&graph, format, id_type(&graph, &summary), budget);
        let conversion = (format != Format::Ghg || beside.is_some()).then(conversion).transpose()?;
        let mut notes = self.accept(conversion.as_ref().map_or(&[], Conversion::losses), format)?;
        notes.extend(edge_note);
        if format == Format::EdgeList && graph.is_weighted() {
            notes.push("the weights are in column 3; read them with --weight-column 3".into());
        }

        watcher.phase(Phase::Writing { to_stream: outputs.iter().any(|(_, output)| output.is_stream()) });
        let mut staged = vec![target.stage(|out| match &conversion {
            Some(conversion) if format != Format::Ghg => Ok(conversion.write(out, budget)?),
            _ => write_ghg(&graph, &views, out, budget),
        })?];
        if let (Some(beside), Some(conversion)) = (&beside, &conversion) {
            staged.push(beside.stage(|out| Ok(write_sheet(&conversion.vertex_sheet(), beside.format, out, budget)?))?);
        }
        budget.check()?;
        commit(&staged)?;
        Ok(Converted { format, notes })
    }

    /// The views to store, and what to read for them.
    fn preparations(&self, format: Format, budget: &Budget) -> Result<(Vec<ViewSpec>, Needs), Error> {
        let (mut views, mut needs) = (Vec::new(), Needs::from(WeightUse::Signed));
        let Some(algorithms) = &self.prepare else { return Ok((vec![USUAL_VIEW], needs)) };
        if format != Format::Ghg {
            return Err(Error::Usage(format!("--prepare is for .ghg files, and the output is {format}")));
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
    fn accept(&self, losses: &[Loss], format: Format) -> Result<Vec<String>, Error> {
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
