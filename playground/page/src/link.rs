//! The address's fragment, which no server is sent: a token, or a small example.

use std::collections::BTreeMap;

use graphhost_api::InputFlags;
use leptos::prelude::*;
use playground_protocol::Recipe;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use web_sys::{File, Storage};

use crate::app::{App, Origin, Source, Status};
use crate::browser::{self, Result};
use crate::server::Server;

const LARGEST_EXAMPLE: f64 = 16_000.0;
const TOKEN_KEY: &str = "graphhost-token";

#[derive(Serialize, Deserialize)]
struct Example {
    title: String,
    recipe: Option<Recipe>,
    /// Each file's name and text.
    edges: Vec<(String, String)>,
    vertices: Vec<(String, String)>,
    flags: InputFlags,
    algorithm: String,
    params: BTreeMap<String, String>,
}

/// It lasts as long as the tab.
fn storage() -> Option<Storage> {
    window().session_storage().ok().flatten()
}

async fn texts(files: &[File]) -> Result<Vec<(String, String)>> {
    let mut texts = Vec::new();
    for file in files {
        let text = browser::text(file).await?;
        if text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
            return Err("a link can hold only plain UTF-8 text".into());
        }
        texts.push((file.name(), text));
    }
    Ok(texts)
}

impl App {
    /// Shows what the address asks for, or else the first sample.
    pub fn begin(self) {
        let fragment = window().location().hash().unwrap_or_default();
        let value = |key: &str| {
            fragment.strip_prefix(key).and_then(|text| js_sys::decode_uri_component(text).ok()).map(String::from)
        };
        let (token, example) = (value("#token="), value("#example="));
        if token.is_some() {
            // It must not stay in the history, or be copied with the address.
            set_address(&window().location().pathname().unwrap_or_default());
        }
        self.set_token(token.or_else(|| storage()?.get_item(TOKEN_KEY).ok()?).unwrap_or_default());
        self.start(async move {
            self.list_library().await?;
            match example {
                Some(json) => {
                    self.restore(browser::parse(json).map_err(|_| "the link is damaged or cut short")?).await?
                }
                None => self.take_sample(0).await.and(self.take_from_library("pagerank").await)?,
            }
            self.compute().await
        });
    }

    /// An empty token is none.
    pub fn set_token(self, token: String) {
        if self.is_served {
            storage().map(|storage| storage.set_item(TOKEN_KEY, &token));
            self.server.set((!token.is_empty()).then_some(Server { token }));
        }
    }

    async fn restore(
        self,
        Example { title, recipe, edges, vertices, flags, algorithm, params }: Example,
    ) -> Result<()> {
        let [edges, vertices] =
            [edges, vertices].map(|files| files.iter().map(|(name, text)| browser::file(name, &text.into())).collect());
        match recipe {
            Some(recipe) => self.generate(&title, recipe).await?,
            None => self.source.set(Source { title, edges, vertices, ..Source::default() }),
        }
        self.set_graph(self.source.get_untracked(), flags);
        // Whoever sent the link must not be able to make this page store things on the server.
        self.wanted_place.set(Some(crate::app::Place::Browser));
        self.take_from_library(&algorithm).await.map(|()| self.params.set(params))
    }

    pub async fn share(self) -> Result<()> {
        let (source, chosen) =
            (self.source.get_untracked(), self.algorithm.get_untracked().ok_or("choose an algorithm")?);
        if !matches!(chosen.origin, Origin::Library(_)) {
            return Err("a link can name only one of the playground's own algorithms".into());
        } else if source.stored.is_some() || (source.recipe.is_none() && source.bytes() > LARGEST_EXAMPLE) {
            return Err("a link can hold a generated graph, or files of up to 16 kB".into());
        }
        let example = Example {
            edges: if source.recipe.is_some() { Vec::new() } else { texts(&source.edges).await? },
            vertices: texts(&source.vertices).await?,
            title: source.title,
            recipe: source.recipe,
            flags: self.flags.get_untracked(),
            algorithm: chosen.manifest.name.clone(),
            params: self.params.get_untracked(),
        };
        set_address(&format!("#example={}", js_sys::encode_uri_component(&browser::json(&example))));
        // A page that did not come by HTTPS or from this machine has no clipboard.
        let is_copied = window().is_secure_context() && {
            let address = window().location().href().unwrap_or_default();
            browser::settled::<JsValue>(window().navigator().clipboard().write_text(&address)).await.is_ok()
        };
        self.remark(Status::Done(
            if is_copied { "The link is copied." } else { "The link is in the address bar." }.into(),
        ));
        Ok(())
    }
}

fn set_address(address: &str) {
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(address)));
}
