//! What happens when something is chosen: opening the graph, running, drawing and recording.

use std::sync::Arc;

use futures_util::future::{AbortHandle, abortable};
use graphhost_api::{self as api, Event, InputFlags, JobRequest, Loaded, State, SubgraphQuery};
use leptos::prelude::*;
use playground_protocol::{Recording, Request};
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use crate::app::{App, Chosen, LARGEST_IN_A_BROWSER, Origin, Place, Source, Status, Tab};
use crate::backend::{Backend, upload};
use crate::browser::{self, Result, counted, duration, next_frame, seconds};
use crate::drawing::Drawing;

/// The vertices and edges that are drawn whole, and those that are drawn of a larger graph.
const WHOLE: (usize, usize) = (10_000, 120_000);
const PART: (usize, usize) = (1_500, 15_000);

fn replace(slot: StoredValue<Option<AbortHandle>>, work: impl Future<Output = ()> + 'static) {
    let (work, handle) = abortable(work);
    slot.write_value().replace(handle).inspect(AbortHandle::abort);
    spawn_local(async { _ = work.await });
}

impl App {
    /// Does `work` in place of whatever was being done.
    pub fn start(self, work: impl Future<Output = Result<()>> + 'static) {
        self.engine.read_value().interrupt();
        self.busy("Working");
        replace(self.task, async move {
            _ = work.await.map_err(|error| self.status.set(Status::Failed(error)));
            self.task.set_value(None);
        });
    }

    /// Does `work` beside that.
    pub fn aside(self, work: impl Future<Output = Result<()>> + 'static) {
        spawn_local(async move { _ = work.await.map_err(|error| self.remark(Status::Failed(error))) });
    }

    /// Says something, unless that would hide a job's progress and its Stop button.
    pub fn remark(self, status: Status) {
        if !untrack(|| self.is_busy()) {
            self.status.set(status);
        }
    }

    pub fn busy(self, text: &str) {
        self.status.set(Status::Busy(text.into(), None));
    }

    pub fn stop(self) {
        self.forget_result();
        self.start(async { Err("Stopped.".into()) });
    }

    pub fn run(self) {
        self.start(self.compute());
    }

    fn forget_result(self) {
        self.has_result.set(false);
        self.recording.set(None);
        self.frame.set(None);
    }

    /// Takes another graph, or the same files read in another way.
    pub fn set_graph(self, source: Source, flags: InputFlags) {
        self.forget_result();
        self.source.set(source);
        self.flags.set(flags);
        *self.edition.write_value() += 1;
        self.backend.set(None);
        self.loaded.set(None);
        self.around.set(None);
        if self.sketch.with_untracked(Option::is_none) {
            self.selected.set(None);
            self.drawing.set(None);
            self.layout_task.write_value().take().inspect(AbortHandle::abort);
        }
        untrack(|| self.vertex_params()).iter().for_each(|param| _ = self.params.write().remove(&param.name));
    }

    /// Takes a graph that has nothing to do with the last.
    pub fn set_new_graph(self, source: Source, undirected: bool) {
        self.sketch.set(None);
        self.is_asking.set(false);
        self.preview.set(Vec::new());
        self.set_graph(source, InputFlags { undirected, ..InputFlags::default() });
    }

    pub fn set_algorithm(self, chosen: Chosen) {
        self.forget_result();
        // The source of one search is that of the next.
        let kept: Vec<_> = untrack(|| self.needed_vertices()).collect();
        self.params
            .write()
            .retain(|name, _| kept.contains(name) && chosen.manifest.params.iter().any(|param| param.name == *name));
        self.columns.set(Default::default());
        self.algorithm.set(Some(chosen));
    }

    pub async fn take_component(self, file: File, origin: fn(File) -> Origin) -> Result<()> {
        let engine = self.engine.get_value();
        let (manifest, _) = engine.ask(Request::Describe(file.name()), std::slice::from_ref(&file), drop).await?;
        self.set_algorithm(Chosen { manifest: Arc::new(manifest), origin: origin(file) });
        Ok(())
    }

    /// Takes whatever was dropped or chosen: a component, edges, and vertices if they are named so or `are_vertices`.
    pub fn take_files(self, files: Vec<File>, are_vertices: bool) {
        let (components, files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| file.name().to_lowercase().ends_with(".wasm"));
        let is_named_so = |file: &File| ["node", "vert"].iter().any(|word| file.name().to_lowercase().contains(word));
        let has_both = files.iter().any(is_named_so) && !files.iter().all(is_named_so);
        if are_vertices {
            self.set_graph(
                Source { vertices: files, recipe: None, ..self.source.get_untracked() },
                self.flags.get_untracked(),
            );
        } else if !files.is_empty() {
            let (vertices, edges): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| has_both && is_named_so(file));
            let title = if let [only] = &edges[..] { only.name() } else { counted(edges.len(), "file", "files") };
            self.set_new_graph(Source { title, edges, vertices, ..Source::default() }, false);
        }
        self.start(async move {
            if let Some(component) = components.into_iter().next() {
                self.take_component(component, Origin::Dropped).await?;
            }
            self.compute().await
        });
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

    async fn open_in_browser(self) -> Result<Backend> {
        let (source, engine) = (self.source.get_untracked(), self.engine.get_value());
        if source.bytes() > LARGEST_IN_A_BROWSER {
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
        let known =
            source.stored.clone().or(self.uploaded.get_value().filter(|(own, _)| *own == edition).map(|(_, id)| id));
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
        self.uploaded.set_value(Some((edition, id.clone())));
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

    fn request(self, chosen: &Chosen) -> JobRequest {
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

    pub async fn compute(self) -> Result<()> {
        let outcome = self.try_to_compute().await;
        if outcome.is_err() {
            // The graph may well be fine, and worth seeing.
            if self.drawing.with_untracked(Option::is_none) {
                _ = self.draw().await;
            }
            let is_about_reading = outcome
                .as_ref()
                .is_err_and(|error| error.contains("-column") || self.loaded.with_untracked(Option::is_none));
            self.is_asking.update(|is_asking| *is_asking |= is_about_reading);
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

    /// Draws the graph, its best vertices or a neighbourhood, with the result if there is one.
    pub async fn draw(self) -> Result<()> {
        let Some(backend) = self.backend.get_untracked() else { return Ok(()) };
        let hear = move |event| {
            if let Event::Loaded(loaded) = event {
                self.loaded.set(Some(loaded))
            }
        };
        if self.loaded.with_untracked(Option::is_none) {
            backend.subgraph(SubgraphQuery { limit: Some(0), ..SubgraphQuery::default() }, false, hear).await?;
        }
        let around: Vec<_> = self.around.get_untracked().into_iter().collect();
        let fits = self.loaded.get_untracked().is_some_and(|graph| graph.vertices <= WHOLE.0 && graph.edges <= WHOLE.1);
        let (vertices, edges) = if fits && around.is_empty() { WHOLE } else { PART };
        let query =
            SubgraphQuery { around, limit: Some(vertices), edge_limit: Some(edges), ..SubgraphQuery::default() };
        let subgraph = browser::file("", &backend.subgraph(query, self.has_result.get_untracked(), hear).await?);

        self.layout_task.write_value().take().inspect(AbortHandle::abort);
        let (layouter, pinned) =
            (self.layouter.get_value(), self.sketch.get_untracked().map(|sketch| sketch.vertices).unwrap_or_default());
        let (scene, ends) = layouter.ask(Request::Stage(pinned), &[subgraph], drop).await?;
        let advance = async move || {
            let (is_settled, places) = layouter.ask::<bool>(Request::Advance, &[], drop).await?;
            self.positions.set(js_sys::Float32Array::new(&places).to_vec());
            Ok::<_, String>(is_settled)
        };
        let mut is_settled = advance().await?;
        self.drawing.set(Some(Arc::new(Drawing::new(scene, js_sys::Uint32Array::new(&ends).to_vec()))));
        replace(self.layout_task, async move {
            while !is_settled {
                next_frame().await;
                is_settled = advance().await.unwrap_or(true);
            }
        });
        Ok(())
    }

    /// Runs again in the browser, and keeps every superstep.
    pub async fn record(self) -> Result<()> {
        let Some(chosen) = self.algorithm.get_untracked() else { return Ok(()) };
        let (Origin::Library(file) | Origin::Dropped(file), true) = (&chosen.origin, untrack(|| self.can_step()))
        else {
            return Ok(());
        };
        let before = self.status.get_untracked();
        self.busy("Recording");
        self.open_in_browser().await?;
        let (engine, request) = (self.engine.get_value(), Request::Record(self.request(&chosen).into()));
        let (recording, _) = engine.ask::<Recording>(request, std::slice::from_ref(file), drop).await?;
        self.superstep.set(0);
        self.recording.set(Some(recording));
        self.status.set(before);
        Ok(())
    }

    pub fn can_step(self) -> bool {
        let is_small = self.loaded.with(|graph| {
            graph.as_ref().is_some_and(|graph| graph.vertices <= playground_protocol::MOST_STEPPED_VERTICES)
        });
        is_small && self.source.with(|source| source.stored.is_none())
    }

    /// Splits the first rows of the first file, wherever the job runs.
    pub async fn look_at_rows(self) -> Result<()> {
        let Some(first) = self.source.with_untracked(|source| source.edges.first().cloned()) else { return Ok(()) };
        let (head, worker) =
            (first.slice_with_i32_and_i32(0, 4 << 20).map_err(browser::message)?, self.layouter.get_value());
        worker
            .ask::<()>(Request::Open(1, self.flags.get_untracked()), &[browser::file(&first.name(), &head)], drop)
            .await?;
        self.preview.set(worker.ask(Request::Preview, &[], drop).await?.0);
        Ok(())
    }
}
