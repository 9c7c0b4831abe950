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
use crate::choose::{AlgorithmWish, GraphWish};
use crate::server::Server;

const LARGEST_EXAMPLE: f64 = 16_000.0;
const EXAMPLE: &str = "#example=";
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
    #[serde(default)]
    columns: BTreeMap<String, String>,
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
    /// Opens on the first sample, unless the address asks for more.
    pub fn begin(self) {
        self.set_token(storage().and_then(|storage| storage.get_item(TOKEN_KEY).ok()?).unwrap_or_default());
        self.wished_graph.set(Some(GraphWish::Sample(0)));
        self.wished_algorithm.set(Some(AlgorithmWish::Library("pagerank".into())));
        self.start(self.compute(false));
        self.follow_address();
    }

    pub fn follow_address(self) {
        let fragment = window().location().hash().unwrap_or_default();
        let value = |key: &str| {
            fragment
                .strip_prefix(key)
                .map(|text| js_sys::decode_uri_component(text).map(String::from).unwrap_or_default())
        };
        if let Some(token) = value("#token=") {
            // It must not stay in the history, or be copied with the address.
            clear_fragment();
            let is_another =
                self.server.with_untracked(|server| server.as_ref().is_some_and(|server| server.token != token));
            let question = "This link has another token. What you upload will belong to whoever holds it. Use it?";
            if !is_another || window().confirm_with_message(question) == Ok(true) {
                self.set_token(token);
            }
        } else if let Some(json) = value(EXAMPLE) {
            self.start(async move {
                let Ok(example) = browser::parse(json) else {
                    return self.compute(false).await.and(Err("the link is damaged or cut short".into()));
                };
                self.restore(example).await?;
                self.compute(false).await
            });
        }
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
        Example { title, recipe, edges, vertices, flags, algorithm, params, columns }: Example,
    ) -> Result<()> {
        let [edges, vertices] =
            [edges, vertices].map(|files| files.iter().map(|(name, text)| browser::file(name, &text.into())).collect());
        match recipe {
            Some(recipe) => self.generate(&title, recipe).await?,
            None => self.set_new_graph(Source { title, edges, vertices, ..Source::default() }, false),
        }
        self.set_graph(self.source.get_untracked(), flags);
        self.take_from_library(&algorithm).await?;
        self.params.set(params);
        self.columns.set(columns);
        Ok(())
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
            columns: self.columns.get_untracked(),
        };
        set_address(&format!("{EXAMPLE}{}", js_sys::encode_uri_component(&browser::json(&example))));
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

fn clear_fragment() {
    set_address(&window().location().pathname().unwrap_or_default());
}

/// An address that holds an example must not outlast it.
pub fn forget_example() {
    if window().location().hash().is_ok_and(|fragment| fragment.starts_with(EXAMPLE)) {
        clear_fragment();
    }
}
