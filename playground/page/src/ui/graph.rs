//! Choosing, pasting, generating and sketching a graph.

use leptos::prelude::*;
use playground_protocol::Recipe;

use super::controls::{check, field, file_button, select};
use crate::app::{App, Source};
use crate::browser::{counted, file};
use crate::choose::GraphWish;
use crate::library::{KINDS, SAMPLES};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Paste,
    Generate,
}

#[component]
pub fn GraphPanel(app: App) -> impl IntoView {
    let form = RwSignal::new(None);
    let title = move || match app.wished_graph.get() {
        Some(GraphWish::Sample(index)) => SAMPLES[index].0.to_owned(),
        _ => app.source.with(|source| source.title.clone()),
    };
    let samples = move || {
        let own = Some(title()).filter(|title| SAMPLES.iter().all(|(sample, _)| sample != title));
        own.into_iter()
            .chain(SAMPLES.iter().map(|(title, _)| (*title).into()))
            .map(|title| (title.clone(), title))
            .collect()
    };
    let choose = move |title: String| {
        if let Some(index) = SAMPLES.iter().position(|(sample, _)| *sample == title) {
            app.wished_graph.set(Some(GraphWish::Sample(index)));
            app.changed();
        }
    };
    let opener = move |name: &'static str, own: Form| {
        let toggle = move |_| form.update(|form| *form = (*form != Some(own)).then_some(own));
        view! { <button aria-pressed=move || (form.get() == Some(own)).to_string() on:click=toggle>{name}</button> }
    };
    let sketch = move |_| if app.sketch.read().is_some() { app.finish_sketch() } else { app.start_sketch() };
    let facts = move || {
        let graph = app.loaded.get()?;
        let [one, many] =
            if graph.directed { ["directed edge", "directed edges"] } else { ["undirected edge", "undirected edges"] };
        Some(format!("{} and {}", counted(graph.vertices, "vertex", "vertices"), counted(graph.edges, one, many)))
    };
    let has_files = move || app.source.with(|source| !source.edges.is_empty());
    view! {
        <section>
            <h2>"Graph"</h2>
            {select("Sample", samples, title, choose)}
            <div class="row">
                {file_button("File…", "", move |files| app.take_files(files, false))}
                {opener("Paste", Form::Paste)}
                {opener("Generate", Form::Generate)}
                <button aria-pressed=move || app.sketch.read().is_some().to_string() on:click=sketch>"Sketch"</button>
            </div>
            {move || form.get().map(|form| if form == Form::Paste { paste(app).into_any() } else { generate(app).into_any() })}
            <p class="hint" hidden=move || app.sketch.read().is_none()>
                "Click to add a vertex. Click two vertices to join or part them. Press Sketch again when you are done. "
                <button class="plain" on:click=move |_| app.clear_sketch()>"Clear"</button>
            </p>
            <p id="facts">{facts}</p>
            <div class="row spread" hidden=move || !has_files()>
                {check("Undirected", move || app.flags.read().undirected, move |on| app.reread(|flags| flags.undirected = on))}
                <button class="plain" aria-expanded=move || app.is_asking.get().to_string() on:click=move |_| app.is_asking.update(|is| *is = !*is)>
                    "How it is read"
                </button>
            </div>
        </section>
    }
}

fn paste(app: App) -> impl IntoView {
    let text = RwSignal::new(String::new());
    let take = move |_| {
        let edges = vec![file("pasted.txt", &text.get().into())];
        app.set_new_graph(Source { title: "Pasted edges".into(), edges, ..Source::default() }, false);
        app.changed();
    };
    view! {
        <div class="form">
            <label><span>"Edges"</span><textarea rows="6" spellcheck="false" placeholder="a b\nb c\nc a" bind:value=text /></label>
            <button on:click=take>"Use these edges"</button>
        </div>
    }
}

fn generate(app: App) -> impl IntoView {
    let (kind, vertices, seed) =
        (RwSignal::new(KINDS[0].0.to_owned()), RwSignal::new("1000".to_owned()), StoredValue::new(0));
    let make = move |_| {
        *seed.write_value() += 1;
        let (name, kind) = KINDS.into_iter().find(|(name, _)| *name == kind.get()).unwrap_or(KINDS[0]);
        let recipe = Recipe {
            kind,
            vertices: vertices.get().replace(',', "").trim().parse().unwrap_or(0),
            seed: seed.get_value(),
        };
        app.wished_graph.set(Some(GraphWish::Generated(name, recipe)));
        app.changed();
    };
    view! {
        <div class="form">
            {select("Shape", || KINDS.map(|(name, _)| (name.into(), name.into())).into(), move || kind.get(), move |name| kind.set(name))}
            {field("Vertices".into(), String::new(), move || vertices.get(), move |text| vertices.set(text))}
            <button on:click=make>"Make one"</button>
        </div>
    }
}
