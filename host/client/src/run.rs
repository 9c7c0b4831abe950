//! A job, from local files to local outputs, by way of a server.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::num::NonZeroU64;
use std::time::Instant;

use graphhost_api::{self as api, ErrorKind, Event, InputFlags, JobRequest, ResultQuery, Size, Standing, State, Time};
use graphhost_contract::Manifest;
use graphhost_engine::Params;
use graphhost_export::Out;
use graphhost_job::{Error, Job, Part, Resources, Selection, Stats, Watcher, commit, read_list};
use serde_json::Value;
use ureq::http::Method;

use crate::Client;
use crate::call::with_query;

/// Follows a job that runs elsewhere.
pub trait RemoteWatcher: Watcher {
    /// The graph is about to be sent. [`Watcher::read`] tells how much of it has gone.
    fn uploading(&self, bytes: Option<u64>);

    /// The server has the job, under this id.
    fn submitted(&self, job: &str);

    /// The job has told something. No text in it is escaped.
    fn event(&self, event: Event);
}

impl Client {
    /// Does what [`Job::run`] does. The job and its result stay on the server.
    pub fn run(&self, job: &Job, resources: Resources, watcher: &dyn RemoteWatcher) -> Result<Stats, Error> {
        if job.checkpoints.is_some() || job.settings.shards.is_some() {
            return Err(Error::Usage(
                "a server keeps its own checkpoints and has no shards; drop --checkpoint and --shards".into(),
            ));
        }
        let strange = |error: serde_json::Error| {
            Error::Failed(format!("the server is of a release that this one cannot follow: {error}"))
        };
        let algorithm = self.provide_algorithm(&job.algorithm)?;
        let manifest: Manifest = serde_json::from_str(algorithm.manifest.get()).map_err(strange)?;
        // A list may be a pipe, so what is read for this check is what is sent.
        let lists = RefCell::new(BTreeMap::<String, String>::new());
        let read_once = |path: &str| {
            let known = lists.borrow().get(path).cloned();
            known
                .map_or_else(|| read_list(path), Ok)
                .inspect(|text| _ = lists.borrow_mut().insert(path.into(), text.clone()))
        };
        Params::parse(&manifest, &job.params, read_once)?;
        let plan = job.plan(&manifest)?;
        if plan.uses_databases() {
            let fix = "convert to a file first, or use a store that the server offers";
            return Err(Error::Usage(format!("--server takes files, and no database; {fix}")));
        }

        // One upload serves every choice of an algorithm's columns.
        let mut flags = InputFlags::canonical(&job.input.options);
        let columns = std::mem::take(&mut flags.column);
        let graph = self.provide_graph(plan.files(), &flags, watcher)?;
        let request = JobRequest {
            algorithm: algorithm.id,
            graph: graph.id,
            columns,
            lists: lists.take(),
            keep_edges: plan.of_vertices().is_some_and(Selection::holds_graph),
            ..request(job, resources)
        };
        let id = self.post::<api::Job>("/jobs", "application/json", serde_json::to_vec(&request).map_err(strange)?)?.id;
        watcher.submitted(&id);
        match self.follow(&id, watcher)? {
            Standing { state: State::Succeeded, .. } => {}
            Standing { error: Some(error), error_kind: Some(ErrorKind::Usage), .. } => return Err(Error::Usage(error)),
            Standing { error, .. } => return Err(Error::Failed(error.unwrap_or("the job was cancelled".into()))),
        }

        let stats = self.get::<api::Job>(&format!("/jobs/{id}"))?.stats.unwrap_or_default();
        let (stats, started) = (serde_json::from_str::<Stats>(stats.get()).map_err(strange)?, Instant::now());
        let has_edge_results = !manifest.edge_columns.is_empty();
        let written = || Stats {
            has_edge_results,
            write_seconds: stats.write_seconds + started.elapsed().as_secs_f64(),
            ..stats
        };
        let (staged, stats) =
            plan.stage(watcher, |selection, out| self.download(&id, selection, out), || Ok(written()))?;
        commit(&staged).map(|()| stats)
    }

    fn download(
        &self,
        job: &str,
        Selection { part, format, top, carry, .. }: &Selection,
        out: Out,
    ) -> Result<(), Error> {
        let part = match part {
            Part::Vertices => api::Part::Vertices,
            Part::Edges => api::Part::Edges,
            Part::Aggregators => api::Part::Aggregators,
        };
        let query = ResultQuery {
            format: Some(format.name().into()),
            part: Some(part),
            top: *top,
            carry: carry.words(),
            ..Default::default()
        };
        let response = self.send(self.request(Method::GET, &with_query(&format!("/jobs/{job}/result"), &query)), ())?;
        let mut body = BufReader::with_capacity(1 << 18, response.into_body().into_reader());
        loop {
            let bytes = body.fill_buf().map_err(|error| self.unreachable(&error))?;
            let count = bytes.len();
            if count == 0 {
                return Ok(());
            }
            out.write_all(bytes)?;
            body.consume(count);
        }
    }
}

/// The parameters and the settings.
fn request(job: &Job, Resources { threads, memory, timeout }: Resources) -> JobRequest {
    let mut params = BTreeMap::<_, Vec<&str>>::new();
    job.params.iter().for_each(|(name, value)| params.entry(name.clone()).or_default().push(value));
    let (settings, limits) = (&job.settings, &job.settings.limits);
    JobRequest {
        params: params
            .into_iter()
            .map(|(name, values)| (name, if let [one] = values[..] { Value::from(one) } else { values.into() }))
            .collect(),
        seed: settings.seed,
        edge_results: Some(job.edge_output.is_some()),
        trace: settings.trace.clone(),
        max_supersteps: limits.max_supersteps,
        stop_after: limits.stop_after.and_then(NonZeroU64::new),
        timeout: timeout.map(Time),
        call_timeout: limits.call_timeout.map(Time),
        memory: memory.map(Size),
        threads,
        ..JobRequest::default()
    }
}
