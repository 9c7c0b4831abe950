//! The samples and the algorithms that come with the page.

use leptos::prelude::*;
use playground_protocol::{Kind, Recipe, Request};

use crate::app::{App, Origin, Source};
use crate::browser::{self, Result};
use crate::server::fetch;

pub enum Sample {
    Made(Kind, u32),
    /// The file's name, and whether it is undirected.
    File(&'static str, bool),
}

/// The page opens on the first.
pub const SAMPLES: [(&str, Sample); 6] = [
    ("Towns and trade (generated)", Sample::Made(Kind::Communities, 420)),
    ("A transit map, with minutes", Sample::File("transit.csv", false)),
    ("Florentine marriages (Padgett)", Sample::File("florentine.csv", true)),
    ("Karate club (Zachary)", Sample::File("karate.txt", true)),
    ("A grid of 12 by 12", Sample::Made(Kind::Grid, 144)),
    ("5,000 towns (generated)", Sample::Made(Kind::Communities, 5000)),
];

pub const KINDS: [(&str, Kind); 6] = [
    ("Communities", Kind::Communities),
    ("Kronecker (a few hubs)", Kind::Kronecker),
    ("Uniformly random", Kind::Uniform),
    ("Grid", Kind::Grid),
    ("Binary tree", Kind::Tree),
    ("Cycle", Kind::Cycle),
];

impl App {
    pub async fn take_sample(self, index: usize) -> Result<()> {
        match SAMPLES[index] {
            (title, Sample::Made(kind, vertices)) => self.generate(title, Recipe { kind, vertices, seed: 7 }).await,
            (title, Sample::File(name, undirected)) => {
                let edges = vec![fetch(&format!("samples/{name}")).await?];
                self.set_new_graph(Source { title: title.into(), edges, ..Source::default() }, undirected);
                Ok(())
            }
        }
    }

    pub async fn generate(self, title: &str, recipe: Recipe) -> Result<()> {
        let ((), rows) = self.engine.get_value().ask(Request::Generate(recipe), &[], drop).await?;
        let edges = vec![browser::file("generated.csv", &rows)];
        self.set_new_graph(Source { title: title.into(), edges, recipe: Some(recipe), ..Source::default() }, true);
        Ok(())
    }

    async fn list_library(self) -> Result<()> {
        self.library
            .set(browser::text(&*fetch("algorithms/index.txt").await?).await?.lines().map(String::from).collect());
        Ok(())
    }

    pub async fn take_from_library(self, name: &str) -> Result<()> {
        if self.library.with_untracked(Vec::is_empty) {
            self.list_library().await?;
        }
        if !self.library.with_untracked(|names| names.iter().any(|known| known == name)) {
            return Err(format!("the playground has no algorithm `{name}`"));
        }
        self.take_component(fetch(&format!("algorithms/{name}.wasm")).await?, Origin::Library).await
    }
}
