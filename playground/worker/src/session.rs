//! One graph's files, their parsed form, and the last result on them.

use std::rc::Rc;

use graphhost_answer::{Error, Outcome, Traits, id_type, needs, weight_use};
use graphhost_api::{Event, InputFlags, JobRequest, Loaded, ResultQuery, SubgraphQuery};
use graphhost_engine::{Aggregate, Engine, Inputs, Options, Params, Results, Setup, Solo, view_spec};
use graphhost_export::IdType;
use graphhost_formats::{Input, InputOptions, Needs, Summary, WeightUse};
use graphhost_graph::{Budget, Graph, SharedBytes};
use playground_protocol::{Frame, Ran, Recording};

use crate::guest::Program;
use crate::record::record;
use crate::{Attachment, Line, seconds};

/// With the files, it must fit in the 4 GiB that a worker can address.
const MEMORY: usize = 2 << 30;
const PROGRESS_SECONDS: f64 = 0.05;

pub struct Session {
    files: [Vec<(String, SharedBytes)>; 2],
    options: InputOptions,
    budget: Budget,
    parsed: Option<Rc<Parsed>>,
    last: Option<Computed>,
    frames: Vec<Frame>,
}

struct Parsed {
    /// What it was read for, and how.
    purpose: (Needs, InputOptions),
    graph: Graph,
    summary: Summary,
}

pub struct Computed {
    pub results: Results,
    pub aggregators: Vec<(String, Aggregate)>,
    pub traits: Traits,
    pub id_type: IdType,
}

impl Computed {
    pub fn outcome(&self) -> Outcome<'_> {
        Outcome { results: &self.results, aggregators: &self.aggregators, traits: &self.traits, id_type: self.id_type }
    }
}

impl Default for Session {
    fn default() -> Self {
        let (files, options, parsed, last, frames) = Default::default();
        Self { files, options, budget: Budget::new(MEMORY), parsed, last, frames }
    }
}

fn input((name, bytes): &(String, SharedBytes)) -> Input {
    Input::from_bytes(name, bytes.clone())
}

impl Session {
    pub fn open(&mut self, files: Vec<Attachment>, edges: usize, flags: &InputFlags) -> Result<(), Error> {
        *self = Self::default();
        let mut files = files.into_iter().map(|(name, bytes)| (name, SharedBytes::new(bytes)));
        self.files = [files.by_ref().take(edges).collect(), files.collect()];
        self.options = flags.options().map_err(Error::Usage)?;
        Ok(())
    }

    pub fn preview(&self) -> Vec<Vec<String>> {
        let rows =
            self.files[0].first().map(|file| graphhost_formats::preview(input(file), &self.options, &self.budget));
        rows.and_then(Result::ok).unwrap_or_default()
    }

    fn parse(&mut self, needs: Needs, options: InputOptions, line: Line) -> Result<Rc<Parsed>, Error> {
        let purpose = (needs, options);
        let parsed = match self.parsed.take().filter(|parsed| parsed.purpose == purpose) {
            Some(parsed) => parsed,
            None => {
                let [edges, vertices] = self.files.each_ref().map(|files| files.iter().map(input).map(Ok));
                let (graph, summary) =
                    graphhost_formats::read(edges, vertices, &purpose.1, purpose.0.clone(), &self.budget)?;
                Rc::new(Parsed { purpose, graph, summary })
            }
        };
        line.tell(Event::Loaded(Loaded::of(&parsed.graph, &parsed.summary)));
        Ok(self.parsed.insert(parsed).clone())
    }

    fn set_up(&mut self, request: &JobRequest, program: &Program, line: Line) -> Result<(Setup, IdType), Error> {
        let manifest = program.manifest.clone();
        let params =
            Params::parse(&manifest, &request.given_params().map_err(Error::Usage)?, |name| request.list(name))?;
        let options = InputOptions { columns: request.column_choices().map_err(Error::Usage)?, ..self.options.clone() };
        let Parsed { graph, summary, .. } =
            &*self.parse(needs(&manifest, weight_use(manifest.view.weights), true), options, line)?;
        let (view, inputs) =
            (graph.view(view_spec(&manifest), &self.budget)?, Inputs::of(graph, &manifest, &self.budget)?);
        let arguments = params.resolve(|id| graph.ids().find(id).map(|ordinal| view.number_of(ordinal)))?;
        let options = Options { seed: request.seed, ..Options::default() };
        Ok((
            Setup { manifest, view, vertices: graph.vertices().clone(), inputs, arguments, options },
            id_type(graph, summary),
        ))
    }

    pub fn run(&mut self, request: &JobRequest, component: &[u8], line: Line) -> Result<Ran, Error> {
        self.last = None;
        let program = Program::compile(&request.algorithm, component)?;
        let (setup, id_type) = self.set_up(request, &program, line)?;
        let started = seconds();
        let (mut engine, mut told) =
            (Engine::new(setup, Box::new(Solo(program.instance(line, &self.budget)?)), &self.budget)?, started);
        while engine.step()?.is_none() {
            if seconds() - told >= PROGRESS_SECONDS {
                line.tell(Event::Progress((&engine.progress()).into()));
                told = seconds();
            }
        }
        let (progress, results) = (engine.progress(), engine.results(true)?);
        let ran = Ran { supersteps: progress.superstep, compute_seconds: seconds() - started };
        line.tell(Event::Progress((&progress).into()));
        self.last = Some(Computed {
            results,
            aggregators: progress.aggregators,
            traits: Traits::of(&program.manifest),
            id_type,
        });
        Ok(ran)
    }

    pub fn record(&mut self, request: &JobRequest, component: &[u8], line: Line) -> Result<Recording, Error> {
        self.frames.clear();
        let program = Program::compile(&request.algorithm, component)?;
        let (setup, _) = self.set_up(request, &program, line)?;
        record(setup, program.instance(line, &self.budget)?, &mut self.frames, &self.budget)
    }

    pub fn frame(&self, superstep: usize) -> Frame {
        let arrived =
            superstep.checked_sub(1).and_then(|before| self.frames.get(before)).map(|frame| frame.sent.clone());
        Frame { arrived: arrived.unwrap_or_default(), ..self.frames.get(superstep).cloned().unwrap_or_default() }
    }

    pub fn result(&self, query: ResultQuery, out: &mut Vec<u8>) -> Result<usize, Error> {
        let (last, selection) =
            (self.last.as_ref().ok_or(Error::Failed("there is no result; run again".into()))?, query.selection()?);
        let page = last.outcome().page(&selection, &self.budget)?;
        page.write(None, out, &self.budget).map(|()| page.total)
    }

    pub fn subgraph(
        &mut self,
        query: SubgraphQuery,
        with_result: bool,
        line: Line,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let parsed =
            self.parsed.clone().map_or_else(|| self.parse(WeightUse::Unused.into(), self.options.clone(), line), Ok)?;
        let outcome = self.last.as_ref().filter(|_| with_result).map(Computed::outcome);
        query.excerpt()?.write(&parsed.graph, outcome, out, &self.budget)
    }
}
