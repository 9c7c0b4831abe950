//! The parts of the page. Every text from a graph or a guest goes in as a text node.

mod algorithm;
mod canvas;
mod console;
mod controls;
mod graph;
mod reading;
mod source;
mod stage;
mod steps;
mod table;

use leptos::ev;
use leptos::prelude::*;

use crate::app::{App, Status, Tab};
use crate::browser::files;

#[component]
pub fn Page(app: App) -> impl IntoView {
    let is_dragging = RwSignal::new(false);
    Effect::new(move || {
        let theme = if app.is_dark.get() { "dark" } else { "light" };
        document().document_element().map(|root| root.set_attribute("data-theme", theme));
    });
    window_event_listener(ev::keydown, move |key| {
        if key.key() == "Enter" && (key.ctrl_key() || key.meta_key()) {
            app.run();
        }
    });
    window_event_listener(ev::hashchange, move |_| app.follow_address());
    let hover = move |event: ev::DragEvent| {
        event.prevent_default();
        is_dragging.set(true);
    };
    let drop = move |event: ev::DragEvent| {
        event.prevent_default();
        is_dragging.set(false);
        app.take_files(files(event.data_transfer().and_then(|data| data.files())), false);
    };
    view! {
        <div class="page" class:dragging=is_dragging on:dragover=hover on:dragleave=move |_| is_dragging.set(false) on:drop=drop>
            <header>
                <img src="static/icon.svg" alt="" />
                <h1>"graphhost" <span>"playground"</span></h1>
                <button on:click=move |_| app.aside(app.share())>"Copy link"</button>
                <button on:click=move |_| app.is_dark.update(|is_dark| *is_dark = !*is_dark)>
                    {move || if app.is_dark.get() { "Light" } else { "Dark" }}
                </button>
            </header>
            <aside>
                <graph::GraphPanel app />
                <algorithm::AlgorithmPanel app />
            </aside>
            <main>
                <StatusBar app />
                <reading::Reading app />
                <stage::Stage app />
                <Tabs app />
            </main>
        </div>
    }
}

#[component]
fn StatusBar(app: App) -> impl IntoView {
    let parts = Memo::new(move |_| match app.status.get() {
        Status::Busy(text, share) => ("busy", text + "…", share),
        Status::Done(text) => ("done", text, None),
        Status::Failed(text) => ("failed", text, None),
    });
    view! {
        <div id="status" role="status" data-state=move || parts.read().0>
            <p>{move || parts.get().1}</p>
            {move || parts.read().2.map(|share| view! { <progress value=share aria-label="Upload" /> })}
            <button hidden=move || !app.is_busy() on:click=move |_| app.stop()>"Stop"</button>
        </div>
    }
}

#[component]
fn Tabs(app: App) -> impl IntoView {
    let tabs = [
        (Tab::Result, "Result"),
        (Tab::Supersteps, "Supersteps"),
        (Tab::Source, "Source"),
        (Tab::Log, "Log"),
        (Tab::Server, "Server"),
    ];
    let button = move |(tab, name): (Tab, &'static str)| {
        let count = move || {
            Some(app.log.read().len())
                .filter(|&lines| tab == Tab::Log && lines > 0)
                .map(|lines| view! { <small>{lines}</small> })
        };
        view! { <button aria-pressed=move || (app.tab.get() == tab).to_string() on:click=move |_| app.tab.set(tab)>{name} {count}</button> }
    };
    let log = move || {
        if app.log.read().is_empty() { "The algorithm has logged nothing.".into() } else { app.log.read().join("\n") }
    };
    let tab = Memo::new(move |_| app.tab.get());
    view! {
        <section class="tabs" class:tall=move || tab.get() == Tab::Source>
            <nav aria-label="Panels">{tabs.into_iter().filter(|&(tab, _)| app.is_served || tab != Tab::Server).map(button).collect_view()}</nav>
            {move || match tab.get() {
                Tab::Result => view! { <table::ResultTable app /> }.into_any(),
                Tab::Supersteps => view! { <steps::Steps app /> }.into_any(),
                Tab::Source => view! { <source::SourceCode app /> }.into_any(),
                Tab::Log => view! { <pre id="log" class="panel" tabindex="0">{log}</pre> }.into_any(),
                Tab::Server => view! { <console::Console app /> }.into_any(),
            }}
        </section>
    }
}
