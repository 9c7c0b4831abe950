//! The playground's page. It holds no graph: workers and the server do, and it shows what they answer.

#![cfg(target_arch = "wasm32")]

mod app;
mod backend;
mod browser;
mod choose;
mod drawing;
mod flow;
mod library;
mod link;
mod server;
mod show;
mod task;
mod ui;
mod worker;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

/// Takes over the document.
#[wasm_bindgen]
pub fn start() {
    leptos::mount::mount_to_body(|| {
        let app = app::App::new();
        app.begin();
        view! { <ui::Page app /> }
    });
}
