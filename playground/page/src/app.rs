//! All that the page knows.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::AbortHandle;
use graphhost_api::{InputFlags, Loaded, Progress};
use graphhost_contract::Manifest;
use graphhost_contract::manifest::{Param, ParamKind};
use leptos::prelude::*;
use playground_protocol::{Frame, Recipe, Recording};
use web_sys::File;

use crate::backend::Backend;
use crate::choose::{AlgorithmWish, GraphWish};
use crate::drawing::{Drawing, Sketch};
use crate::server::Server;
use crate::worker::Worker;

/// Past this a graph goes to the server, if there is one.
const LARGEST_BY_CHOICE: f64 = 32e6;
/// Past this it cannot fit in a worker.
pub const LARGEST_IN_A_BROWSER: f64 = 600e6;

pub type Local<T> = RwSignal<T, LocalStorage>;

#[derive(Clone, Default)]
pub struct Source {
    pub title: String,
    pub edges: Vec<File>,
    pub vertices: Vec<File>,
    /// What made it, if it was generated.
    pub recipe: Option<Recipe>,
    /// Its id, if it was chosen on the server and has no files here.
    pub stored: Option<String>,
}

impl Source {
    pub fn bytes(&self) -> f64 {
        self.edges.iter().chain(&self.vertices).map(|file| file.size()).sum()
    }
}

#[derive(Clone)]
pub struct Chosen {
    pub manifest: Arc<Manifest>,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Origin {
    /// It comes with the playground.
    Library(File),
    Dropped(File),
    /// Its id on the server.
    Stored(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Browser,
    Server,
}

#[derive(Clone, PartialEq)]
pub enum Status {
    /// With the share that is done, if that is known.
    Busy(String, Option<f64>),
    Done(String),
    Failed(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Result,
    Supersteps,
    Source,
    Log,
    Server,
}

#[derive(Clone, Copy)]
pub struct App {
    pub source: Local<Source>,
    pub flags: RwSignal<InputFlags>,
    /// It rises whenever those two change.
    pub edition: StoredValue<u64>,
    pub wished_graph: RwSignal<Option<GraphWish>>,
    /// While it is being drawn, and afterwards.
    pub sketch: RwSignal<Option<Sketch>>,
    pub finished_sketch: StoredValue<Sketch>,
    pub loaded: RwSignal<Option<Loaded>>,
    /// The first rows of the table.
    pub preview: RwSignal<Vec<Vec<String>>>,
    /// Whether the options for reading are open.
    pub is_asking: RwSignal<bool>,

    pub library: RwSignal<Vec<String>>,
    pub algorithm: Local<Option<Chosen>>,
    pub wished_algorithm: Local<Option<AlgorithmWish>>,
    pub params: RwSignal<BTreeMap<String, String>>,
    /// The column of each of the algorithm's inputs that is not its own name.
    pub columns: RwSignal<BTreeMap<String, String>>,
    pub wanted_place: RwSignal<Option<Place>>,

    pub status: RwSignal<Status>,
    pub progress: RwSignal<Option<Progress>>,
    pub log: RwSignal<Vec<String>>,
    /// Where the graph is open, and whether there is a result there.
    pub backend: Local<Option<Backend>>,
    pub has_result: RwSignal<bool>,

    pub drawing: RwSignal<Option<Arc<Drawing>>>,
    /// Two for each of its vertices.
    pub positions: RwSignal<Vec<f32>>,
    /// The vertex whose neighbourhood is drawn, if it is not the whole or the top.
    pub around: RwSignal<Option<String>>,
    pub selected: RwSignal<Option<String>>,

    pub recording: RwSignal<Option<Recording>>,
    pub superstep: RwSignal<usize>,
    pub frame: RwSignal<Option<Arc<Frame>>>,

    pub tab: RwSignal<Tab>,
    pub is_dark: RwSignal<bool>,
    /// Whether the page came from a server, and that server once there is a token for it.
    pub is_served: bool,
    pub server: RwSignal<Option<Server>>,

    pub engine: StoredValue<Worker, LocalStorage>,
    pub layouter: StoredValue<Worker, LocalStorage>,
    pub task: StoredValue<Option<AbortHandle>>,
    pub layout_task: StoredValue<Option<AbortHandle>>,
    /// The edition that the server has, and its id there.
    pub uploaded: RwSignal<Option<(u64, String)>>,
}

impl App {
    pub fn new() -> Self {
        let prefers_dark =
            window().match_media("(prefers-color-scheme: dark)").ok().flatten().is_some_and(|query| query.matches());
        Self {
            source: RwSignal::new_local(Source::default()),
            flags: RwSignal::default(),
            edition: StoredValue::new(0),
            wished_graph: RwSignal::default(),
            sketch: RwSignal::default(),
            finished_sketch: StoredValue::default(),
            loaded: RwSignal::default(),
            preview: RwSignal::default(),
            is_asking: RwSignal::default(),
            library: RwSignal::default(),
            algorithm: RwSignal::new_local(None),
            wished_algorithm: RwSignal::new_local(None),
            params: RwSignal::default(),
            columns: RwSignal::default(),
            wanted_place: RwSignal::default(),
            status: RwSignal::new(Status::Busy("Starting".into(), None)),
            progress: RwSignal::default(),
            log: RwSignal::default(),
            backend: RwSignal::new_local(None),
            has_result: RwSignal::default(),
            drawing: RwSignal::default(),
            positions: RwSignal::default(),
            around: RwSignal::default(),
            selected: RwSignal::default(),
            recording: RwSignal::default(),
            superstep: RwSignal::default(),
            frame: RwSignal::default(),
            tab: RwSignal::new(Tab::Result),
            is_dark: RwSignal::new(prefers_dark),
            is_served: document().document_element().is_some_and(|root| root.has_attribute("data-served")),
            server: RwSignal::default(),
            engine: StoredValue::new_local(Worker::default()),
            layouter: StoredValue::new_local(Worker::default()),
            task: StoredValue::new(None),
            layout_task: StoredValue::new(None),
            uploaded: RwSignal::default(),
        }
    }

    pub fn manifest(self) -> Option<Arc<Manifest>> {
        self.algorithm.with(|chosen| chosen.as_ref().map(|chosen| chosen.manifest.clone()))
    }

    pub fn vertex_params(self) -> Vec<Param> {
        let params = self.manifest().map(|manifest| manifest.params.clone()).unwrap_or_default();
        params.into_iter().filter(|param| matches!(param.kind, ParamKind::Vertex | ParamKind::Vertices)).collect()
    }

    /// Those that the algorithm cannot do without, such as the source of a search.
    pub fn needed_vertices(self) -> impl Iterator<Item = String> {
        self.vertex_params()
            .into_iter()
            .filter(|param| !param.optional && param.default.is_none())
            .map(|param| param.name)
    }

    pub fn is_busy(self) -> bool {
        self.status.with(|status| matches!(status, Status::Busy(..)))
    }

    /// Where the next job will run, and why.
    pub fn place(self) -> (Place, String) {
        let (source, has_server) = (self.source.get(), self.server.with(Option::is_some));
        let is_binary = |file: &File| {
            [".parquet", ".pq", ".avro", ".arrow", ".feather", ".ipc", ".zst", ".zstd"]
                .iter()
                .any(|end| file.name().to_lowercase().ends_with(end))
        };
        let size = bytesize::ByteSize(source.bytes() as u64).display().si();
        let (place, why) = match self.wanted_place.get() {
            Some(Place::Browser) => (Place::Browser, "as you chose".into()),
            _ if source.stored.is_some() => (Place::Server, "the graph is stored there".into()),
            _ if self.algorithm.with(|chosen| matches!(chosen, Some(Chosen { origin: Origin::Stored(_), .. }))) => {
                (Place::Server, "the algorithm is stored there".into())
            }
            _ if !has_server => (Place::Browser, "nothing leaves this page".into()),
            Some(place) => (place, "as you chose".into()),
            None if source.edges.iter().chain(&source.vertices).any(is_binary) => {
                (Place::Server, "a browser cannot read this format".into())
            }
            None if source.bytes() > LARGEST_BY_CHOICE => (Place::Server, format!("{size} is large for a browser")),
            None => (Place::Browser, format!("{size} is small, and nothing is uploaded")),
        };
        (place, format!("Runs {}: {why}.", place.words()))
    }
}

impl Place {
    pub fn words(self) -> &'static str {
        if self == Self::Browser { "in this browser" } else { "on the server" }
    }
}
