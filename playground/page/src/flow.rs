//! One run: opening the graph where it belongs, and running the algorithm there.

use graphhost_api::{self as api, Event, JobRequest, Loaded, State, SubgraphQuery};
use leptos::prelude::*;
use playground_protocol::Request;

use crate::app::{App, Chosen, LARGEST_IN_A_BROWSER, Origin, Place, Status, Tab};
use crate::backend::{Backend, upload};
use crate::browser::{self, Result, counted, duration, seconds};

impl App {
    /// The Run button, which alone may upload anything.
    pub fn run(self) {
        crate::link::forget_example();
        self.start(self.compute(true));
    }

    /// Something was changed, so the result is out of date.
    pub fn changed(self) {
        crate::link::forget_example();
        self.start(self.compute(false));
    }

    pub fn stop(self) {
        self.forget_result();
        self.give_up();
        self.start(async { Err("Stopped.".into()) });
    }

    /// Leaves nothing on the page that belongs to a run which gave no result.
    fn give_up(self) {
        self.wished_graph.set(None);
        self.wished_algorithm.set(None);
        self.drawing.update(|drawing| *drawing = drawing.as_ref().map(|drawing| drawing.without_result().into()));
    }

    /// Whether a run would send the server a file of the user's.
    pub fn would_upload(self) -> bool {
        let has_graph = self.source.read().stored.is_some()
            || self.uploaded.get().is_some_and(|(own, _)| own == self.edition.get_value());
        let is_dropped =
            self.algorithm.with(|chosen| matches!(chosen, Some(Chosen { origin: Origin::Dropped(_), .. })));
        self.place().0 == Place::Server && (!has_graph || is_dropped)
    }

    fn hear(self, event: Event) {
        match event {
            Event::State(standing) if standing.state == State::Queued => self.busy("Waiting in the server's queue"),
            Event::Loaded(loaded) => self.loaded.set(Some(loaded)),
            Event::Progress(progress) => {
                let active = counted(progress.active as usize, "active vertex", "active vertices");
                self.busy(&format!("Superstep {}, {active}", browser::number(progress.superstep as f64)));
                self.progress.set(Some(progress));
            }
            Event::State(_) => self.busy("Running"),
            Event::Log { text } | Event::Warning { text } => self.log.write().push(text),
            _ => {}
        }
    }

    pub async fn open_in_browser(self) -> Result<Backend> {
        let (source, engine) = (self.source.get_untracked(), self.engine.get_value());
        if source.stored.is_some() {
            return Err("the graph is on the server; choose to run it there".into());
        } else if source.edges.is_empty() {
            return Err("there is no graph yet".into());
        } else if source.bytes() > LARGEST_IN_A_BROWSER {
            return Err(
                "this graph is too large for a browser; use `graphhost run`, or the playground of `graphhost serve`"
                    .into(),
            );
        }
        // Until it has answered, it may be interrupted with either edition open.
        let edition = Some(self.edition.get_value());
        if !engine.note_opened(edition) {
            engine.note_opened(None);
            let request = Request::Open(source.edges.len(), self.flags.get_untracked());
            engine.ask::<()>(request, &[source.edges, source.vertices].concat(), drop).await?;
            engine.note_opened(edition);
        }
        Ok(Backend::Browser(engine))
    }

    async fn open_on_server(self) -> Result<Backend> {
        let (source, edition) = (self.source.get_untracked(), self.edition.get_value());
        let server = self.server.get_untracked().ok_or("the server needs a token")?;
        let known = source.stored.clone().or(self
            .uploaded
            .get_untracked()
            .filter(|(own, _)| *own == edition)
            .map(|(_, id)| id));
        let found = match known {
            Some(id) => Some(server.get::<api::Graph>(&format!("graphs/{id}")).await)
                .filter(|found| found.is_ok() || source.stored.is_some()),
            None => None,
        };
        let sent = |share: f64| {
            self.status.set(Status::Busy(
                if share < 1.0 { "Uploading" } else { "The server is reading the graph" }.into(),
                Some(share),
            ))
        };
        let api::Graph { id, vertices, edges, directed, format, weights, notes, .. } = match found {
            Some(found) => found?,
            None => upload(&server, &source, &self.flags.get_untracked(), sent).await?,
        };
        self.uploaded.set(Some((edition, id.clone())));
        self.loaded.set(Some(Loaded {
            vertices,
            edges,
            directed,
            weighted: weights.is_some(),
            format,
            files: 1,
            weights,
            notes,
        }));
        Ok(Backend::Server { server, graph: id, job: String::new() })
    }

    pub fn request(self, chosen: &Chosen) -> JobRequest {
        let given = |all: RwSignal<std::collections::BTreeMap<String, String>>| {
            all.get_untracked().into_iter().filter(|(_, value)| !value.is_empty())
        };
        JobRequest {
            algorithm: chosen.manifest.name.clone(),
            params: given(self.params).map(|(name, value)| (name, value.into())).collect(),
            columns: given(self.columns).map(|(input, column)| format!("{input}={column}")).collect(),
            ..JobRequest::default()
        }
    }

    pub async fn compute(self, may_upload: bool) -> Result<()> {
        let outcome = match self.grant_wishes().await {
            Ok(()) if !may_upload && untrack(|| self.would_upload()) => {
                self.forget_result();
                self.give_up();
                self.status.set(Status::Done(
                    "This runs on the server. Nothing is sent until you press Upload and run.".into(),
                ));
                return Ok(());
            }
            Ok(()) => self.try_to_compute().await,
            Err(error) => {
                // The graph and the algorithm are as they were, and so is any result.
                self.wished_graph.set(None);
                self.wished_algorithm.set(None);
                return Err(error);
            }
        };
        if let Err(error) = &outcome {
            self.give_up();
            // The graph may well be fine, and worth seeing.
            if self.drawing.with_untracked(Option::is_none) {
                _ = self.draw().await;
            }
            let is_unread = self.loaded.with_untracked(Option::is_none)
                && self.source.with_untracked(|source| !source.edges.is_empty());
            self.is_asking.update(|is_asking| *is_asking |= is_unread || error.contains("-column"));
        }
        outcome
    }

    async fn try_to_compute(self) -> Result<()> {
        let (started, (place, _)) = (seconds(), untrack(|| self.place()));
        let chosen = self.algorithm.get_untracked().ok_or("choose an algorithm")?;
        self.forget_result();
        self.log.set(Vec::new());
        self.progress.set(None);
        self.busy("Reading the graph");
        let mut backend =
            if place == Place::Browser { self.open_in_browser().await } else { self.open_on_server().await }?;
        self.backend.set(Some(backend.clone()));
        let is_missing =
            |name: &String| self.params.with_untracked(|params| params.get(name).is_none_or(String::is_empty));
        for name in untrack(|| self.needed_vertices()).filter(is_missing) {
            let hub =
                if let Some(hub) = self.selected.get_untracked() { hub } else { self.first_hub(&backend).await? };
            self.params.write().insert(name, hub);
        }
        self.busy("Running");
        let ran = backend.run(&chosen.origin, self.request(&chosen), move |event| self.hear(event)).await?;
        if self.loaded.with_untracked(|graph| graph.as_ref().is_some_and(|graph| graph.vertices == 0)) {
            return Err("the graph has no vertices and no edges".into());
        }
        self.backend.set(Some(backend));
        self.has_result.set(true);
        let (supersteps, total) =
            (counted(ran.supersteps as usize, "superstep", "supersteps"), duration(seconds() - started));
        let summary = format!(
            "{} took {supersteps} {}: {total}, of which {} computing.",
            chosen.manifest.name,
            place.words(),
            duration(ran.compute_seconds)
        );
        self.status.set(Status::Done(summary));
        self.draw().await?;
        if self.tab.get_untracked() == Tab::Supersteps { self.record().await } else { Ok(()) }
    }

    async fn first_hub(self, backend: &Backend) -> Result<String> {
        let query = SubgraphQuery { limit: Some(1), ..SubgraphQuery::default() };
        let part: serde_json::Value = browser::parse(browser::bytes(&backend.subgraph(query, false, drop).await?))?;
        part["vertices"][0]["id"].as_str().map(String::from).ok_or("the graph has no vertex to start from".into())
    }
}
