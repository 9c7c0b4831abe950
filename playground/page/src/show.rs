//! Fetching what there is to look at: the drawing, the supersteps and a file's first rows.

use std::sync::Arc;

use futures_util::future::AbortHandle;
use graphhost_api::{Event, SubgraphQuery};
use leptos::prelude::*;
use playground_protocol::{Recording, Request};

use crate::app::{App, Origin};
use crate::browser::{self, Result, next_frame};
use crate::drawing::Drawing;
use crate::task::replace;

/// The vertices and edges that are drawn whole, and those that are drawn of a larger graph.
const WHOLE: (usize, usize) = (10_000, 120_000);
const PART: (usize, usize) = (1_500, 15_000);

impl App {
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
