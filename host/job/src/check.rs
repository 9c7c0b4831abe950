//! Finding out whether an algorithm's answer depends on how it is run.

mod compare;
mod sample;
mod variation;

use std::path::PathBuf;
use std::sync::Arc;

use graphhost_contract::manifest::ParamKind;
use graphhost_engine::{Setup, Solo};
use graphhost_graph::Budget;
use graphhost_sandbox::Log;

use self::compare::first_difference;
use self::variation::Rota;
pub use self::variation::Variation;
use crate::compute::run;
use crate::{Algorithm, Computed, Error, Input, Limits, Phase, Session, Settings, Watcher};
use graphhost_answer::{needs, weight_use};

/// Several runs of one algorithm on one graph, which should all give one answer.
#[derive(Clone, Debug, Default)]
pub struct Check {
    /// A bundled name, or the path of a component.
    pub algorithm: String,
    /// Each parameter's name and value.
    pub params: Vec<(String, String)>,
    /// The graph. If this names no files, one is generated.
    pub input: Input,
    /// The source of the algorithm's randomness, and of a generated graph.
    pub seed: u64,
    /// The relative difference between two reals that is put down to rounding.
    pub tolerance: f64,
    /// The limits on each run.
    pub limits: Limits,
    /// A folder for compiled components.
    pub cache: Option<PathBuf>,
}

/// What a check found.
#[derive(Debug)]
pub struct Checked {
    /// The name in the algorithm's manifest.
    pub algorithm: String,
    /// The command line of `graphhost generate` that gives the edges, if they were generated.
    pub generated_by: Option<String>,
    /// The vertex parameters that were left open, and the ids that they got.
    pub chosen: Vec<(String, String)>,
    /// How each other run compares with a plain one, on one instance.
    pub findings: Vec<(Variation, Finding)>,
}

/// How one run compares with the plain one. The texts may quote ids and a guest, so escape them for display.
#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    /// It gave the same answer.
    Same,
    /// It gave another answer, or none: the first difference.
    Differs(String),
    /// The algorithm cannot be run in this way: the reason.
    Skipped(String),
}

impl Check {
    /// Runs them all. It is an error if the plain run fails, and a finding if only another does.
    pub fn run(&self, session: &Session, watcher: Arc<dyn Watcher>) -> Result<Checked, Error> {
        session.install(|| self.run_in_pool(session.budget(), &watcher))
    }

    fn run_in_pool(&self, budget: &Budget, watcher: &Arc<dyn Watcher>) -> Result<Checked, Error> {
        let algorithm = Algorithm::open(&self.algorithm, self.cache.as_deref(), budget)?;
        let manifest = algorithm.manifest();
        let (params, graph, generated_by, chosen) = if self.input.edges.is_empty() && self.input.records.is_none() {
            let sample = sample::generate(manifest, self.seed, !self.input.options.undirected);
            let open = manifest.params.iter().filter(|param| {
                let is_given = self.params.iter().any(|(name, _)| *name == param.name);
                matches!(param.kind, ParamKind::Vertex | ParamKind::Vertices) && !(is_given || param.optional)
            });
            let chosen: Vec<_> = open.map(|param| (param.name.clone(), sample.hub.clone())).collect();
            let params = algorithm.parse_params(&[&self.params[..], &chosen].concat())?;
            (params, sample.graph, Some(sample.command), chosen)
        } else {
            let params = algorithm.parse_params(&self.params)?;
            let (graph, _) = self.input.find(&[], &[])?.load(
                needs(manifest, weight_use(manifest.view.weights), false),
                budget,
                watcher,
            )?;
            (params, graph, None, Vec::new())
        };
        let settings = Settings { limits: self.limits, seed: self.seed, ..Settings::default() };
        let mut setup =
            algorithm.setup(algorithm.prepare(graph, budget)?, &params, &settings, &(watcher.clone() as _))?;

        watcher.phase(Phase::Computing);
        let plain = self.vary(&algorithm, &setup, Variation::PLAIN, budget, &**watcher)?;
        // A run that would never end is a finding too, and should not take hours to be one.
        setup.options.limits.max_supersteps = Some(plain.supersteps.saturating_mul(10).saturating_add(100));
        let mut findings = Vec::new();
        for variation in Variation::all_for(manifest) {
            let tolerance = if variation.can_round() { self.tolerance } else { 0.0 };
            let finding = match self.vary(&algorithm, &setup, variation, budget, &**watcher) {
                Ok(varied) => first_difference(&plain, &varied, tolerance).map_or(Finding::Same, Finding::Differs),
                Err(graphhost_engine::Error::Stopped(stop)) => return Err(stop.into()),
                Err(graphhost_engine::Error::TooManySupersteps(most)) => {
                    Finding::Differs(format!("it ran on past {most} supersteps, instead of {}", plain.supersteps))
                }
                Err(error) if error.is_usage() => Finding::Skipped(error.to_string()),
                Err(error) => Finding::Differs(error.to_string()),
            };
            findings.push((variation, finding));
        }
        Ok(Checked { algorithm: manifest.name.clone(), generated_by, chosen, findings })
    }

    fn vary(
        &self,
        algorithm: &Algorithm,
        setup: &Setup,
        variation: Variation,
        budget: &Budget,
        watcher: &dyn Watcher,
    ) -> Result<Computed, graphhost_engine::Error> {
        let (vertices, silent): (_, Log) = (setup.view.vertex_count(), Arc::new(|_| {}));
        let crew = |_| {
            let instances = algorithm.instances(variation.instances, &self.limits, vertices, budget, &silent);
            Box::new(Solo(Rota::new(instances, variation.reversed, setup.manifest.clone()))) as _
        };
        let mut varied = setup.clone();
        varied.options.block_rows = variation.block_rows;
        run(varied, variation.shards, &crew, None, true, budget, watcher)
    }
}
