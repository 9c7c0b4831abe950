//! Taking a graph or an algorithm.

use std::sync::Arc;

use futures_util::future::AbortHandle;
use graphhost_api::InputFlags;
use leptos::prelude::*;
use playground_protocol::{Recipe, Request};
use web_sys::File;

use crate::app::{App, Chosen, Origin, Source};
use crate::browser::{Result, counted};

/// A choice that takes a moment to fetch. It is noted at once, so that the next click cannot lose it.
#[derive(Clone)]
pub enum GraphWish {
    Sample(usize),
    Generated(&'static str, Recipe),
}

#[derive(Clone)]
pub enum AlgorithmWish {
    Library(String),
    Dropped(File),
}

impl App {
    pub async fn grant_wishes(self) -> Result<()> {
        match self.wished_graph.get_untracked() {
            Some(GraphWish::Sample(index)) => self.take_sample(index).await?,
            Some(GraphWish::Generated(title, recipe)) => self.generate(title, recipe).await?,
            None => {}
        }
        match self.wished_algorithm.get_untracked() {
            Some(AlgorithmWish::Library(name)) => self.take_from_library(&name).await,
            Some(AlgorithmWish::Dropped(file)) => self.take_component(file, Origin::Dropped).await,
            None => Ok(()),
        }
    }

    pub fn forget_result(self) {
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
        self.finish_sketch();
        self.wished_graph.set(None);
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
        self.wished_algorithm.set(None);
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
        if let Some(component) = components.into_iter().next() {
            self.wished_algorithm.set(Some(AlgorithmWish::Dropped(component)));
        }
        self.changed();
    }
}
