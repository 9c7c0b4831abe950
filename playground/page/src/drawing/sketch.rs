//! A graph that is made by clicking.

use graphhost_api::InputFlags;
use leptos::prelude::*;

use crate::app::{App, Source, Status};
use crate::browser::file;

#[derive(Clone, Default)]
pub struct Sketch {
    /// Each one's id and place.
    pub vertices: Vec<(String, [f32; 2])>,
    edges: Vec<[String; 2]>,
}

impl App {
    /// Goes on with the last sketch, if there was one.
    pub fn start_sketch(self) {
        self.set_new_graph(Source { title: "A sketch".into(), ..Source::default() }, true);
        self.set_sketch(self.finished_sketch.get_value());
    }

    pub fn clear_sketch(self) {
        self.sketch.set(Some(Sketch::default()));
        self.start_sketch();
    }

    pub fn finish_sketch(self) {
        self.sketch.write().take().into_iter().for_each(|sketch| self.finished_sketch.set_value(sketch));
    }

    /// A click on nothing adds a vertex. One on a vertex and then on another adds their edge, or takes it away.
    pub fn sketch_click(self, hit: Option<String>, place: [f64; 2]) {
        let Some(mut sketch) = self.sketch.get_untracked() else { return };
        let flags: InputFlags = self.flags.get_untracked();
        match (self.selected.get_untracked(), hit) {
            (None, Some(vertex)) => return self.selected.set(Some(vertex)),
            (Some(from), Some(to)) if from == to => return self.selected.set(None),
            (Some(from), Some(to)) => {
                let (ends, before) = ([from, to], sketch.edges.len());
                sketch.edges.retain(|own| *own != ends && !(flags.undirected && own.iter().eq(ends.iter().rev())));
                sketch.edges.extend((sketch.edges.len() == before).then_some(ends));
            }
            (from, None) => {
                let id = (sketch.vertices.len() + 1).to_string();
                sketch.edges.extend(from.map(|from| [from, id.clone()]));
                sketch.vertices.push((id, place.map(|value| value as f32)));
            }
        }
        self.set_sketch(sketch);
    }

    fn set_sketch(self, sketch: Sketch) {
        if sketch.vertices.is_empty() {
            self.sketch.set(Some(sketch));
            return self.start(async move {
                self.status.set(Status::Done("Click the canvas to add a vertex.".into()));
                Ok(())
            });
        }
        let edges = sketch.edges.iter().fold("source,target\n".to_owned(), |rows, ends| rows + &ends.join(",") + "\n");
        let vertices = sketch.vertices.iter().fold("id\n".to_owned(), |rows, (id, _)| rows + id + "\n");
        let [edges, vertices] =
            [("sketch.csv", edges), ("vertices.csv", vertices)].map(|(name, rows)| vec![file(name, &rows.into())]);
        self.selected.set(None);
        self.sketch.set(Some(sketch));
        self.set_graph(Source { edges, vertices, ..self.source.get_untracked() }, self.flags.get_untracked());
        self.changed();
    }
}
