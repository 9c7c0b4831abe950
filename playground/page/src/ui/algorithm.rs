//! Choosing an algorithm, and the form that its manifest makes.

use std::collections::BTreeMap;

use graphhost_contract::Manifest;
use graphhost_contract::manifest::{Param, ParamKind};
use leptos::prelude::*;

use super::controls::{choices, field, file_button, select};
use crate::app::{App, Chosen, Origin, Place};
use crate::choose::AlgorithmWish;

#[component]
pub fn AlgorithmPanel(app: App) -> impl IntoView {
    let current = move || match (app.wished_algorithm.get(), app.algorithm.get()) {
        (Some(AlgorithmWish::Library(name)), _) => name,
        (_, Some(Chosen { manifest, origin: Origin::Library(_) })) => manifest.name.clone(),
        _ => String::new(),
    };
    let names = move || {
        let own = app
            .manifest()
            .filter(|_| current().is_empty())
            .map(|manifest| (String::new(), format!("{} (yours)", manifest.name)));
        own.into_iter().chain(app.library.get().into_iter().map(|name| (name.clone(), name))).collect()
    };
    let choose = move |name: String| {
        app.wished_algorithm.set(Some(AlgorithmWish::Library(name)));
        app.changed();
    };
    let places = || choices(&[("", "wherever suits"), ("browser", "in this browser"), ("server", "on the server")]);
    let place = move || {
        app.wanted_place.get().map_or("", |place| if place == Place::Browser { "browser" } else { "server" }).into()
    };
    let set_place = move |name: String| {
        app.wanted_place.set((!name.is_empty()).then_some(if name == "browser" {
            Place::Browser
        } else {
            Place::Server
        }))
    };
    view! {
        <section>
            <h2>"Algorithm"</h2>
            <div class="row grow">
                {select("Algorithm", names, current, choose)}
                {file_button("Your .wasm…", ".wasm", move |files| app.take_files(files, false))}
            </div>
            {move || app.manifest().map(|manifest| form(app, &manifest))}
        </section>
        <section class="go">
            <div hidden=move || app.server.read().is_none()>{select("Run it", places, place, set_place)}</div>
            <button class="primary" title="Ctrl+Enter" on:click=move |_| app.run()>{move || if app.would_upload() { "Upload and run" } else { "Run" }}</button>
            <p id="place" class="hint">{move || app.place().1}</p>
        </section>
    }
}

fn form(app: App, manifest: &Manifest) -> impl IntoView + use<> {
    let inputs = manifest.vertex_inputs.iter().chain(&manifest.edge_inputs);
    let inputs = inputs.map(|input| {
        entry(
            app,
            app.columns,
            &input.name,
            format!("column of {}", input.name),
            input.name.clone(),
            input.help.clone(),
        )
    });
    view! {
        <p class="summary">{manifest.summary()}</p>
        {manifest.params.iter().map(|param| entry(app, app.params, &param.name, param.name.clone(), hint(param), param.help.clone())).collect_view()}
        {inputs.collect_view()}
    }
}

fn hint(param: &Param) -> String {
    let kind = match param.kind {
        ParamKind::Vertex | ParamKind::Vertices if !param.optional => "click a vertex",
        ParamKind::Boolean => "true or false",
        _ if param.optional => "optional",
        _ => "needed",
    };
    param.default.clone().unwrap_or(kind.into())
}

/// A change runs the job again, unless that would be on the server.
fn entry(
    app: App,
    values: RwSignal<BTreeMap<String, String>>,
    name: &str,
    label: String,
    hint: String,
    help: String,
) -> impl IntoView + use<> {
    let name = StoredValue::new(name.to_owned());
    let set = move |value| {
        values.write().insert(name.get_value(), value);
        if app.place().0 == Place::Browser {
            app.changed();
        }
    };
    view! {
        <div class="param">
            {field(label, hint, move || values.read().get(&*name.read_value()).cloned().unwrap_or_default(), set)}
            <p class="hint">{help}</p>
        </div>
    }
}
