//! The first rows of a file, and the input flags as controls.

use graphhost_api::InputFlags;
use leptos::prelude::*;

use super::controls::{Choices, check, choices, field, file_button, select};
use crate::app::App;

impl App {
    pub fn reread(self, change: impl FnOnce(&mut InputFlags)) {
        let (mut flags, params) = (self.flags.get_untracked(), self.params.get_untracked());
        let keeps_the_vertices = {
            let before = flags.clone();
            change(&mut flags);
            InputFlags {
                undirected: before.undirected,
                reverse: before.reverse,
                weight_column: before.weight_column.clone(),
                ..flags.clone()
            } == before
        };
        self.set_graph(self.source.get_untracked(), flags);
        if keeps_the_vertices {
            self.params.set(params);
        }
        self.changed();
    }
}

type Flag = fn(&mut InputFlags) -> &mut Option<String>;

fn text_of(app: App, flag: Flag) -> impl Fn() -> String + Send + Sync {
    move || flag(&mut app.flags.get()).clone().unwrap_or_default()
}

fn setter(app: App, flag: Flag) -> impl Fn(String) {
    move |value| app.reread(|flags| *flag(flags) = Some(value).filter(|value| !value.is_empty()))
}

fn picker(app: App, label: &'static str, flag: Flag, others: impl Fn() -> Choices + Send + Sync + 'static) -> AnyView {
    select(label, move || [choices(&[("", "automatic")]), others()].concat(), text_of(app, flag), setter(app, flag))
}

#[component]
pub fn Reading(app: App) -> impl IntoView {
    move || app.is_asking.get().then(|| controls(app))
}

fn controls(app: App) -> impl IntoView {
    Effect::new(move || {
        app.flags.track();
        app.aside(app.look_at_rows());
    });
    let columns = move || -> Choices {
        let widest = app.preview.get().into_iter().rev().max_by_key(Vec::len).unwrap_or_default();
        widest
            .into_iter()
            .zip(1..)
            .map(|(first, place): (_, usize)| (place.to_string(), format!("{place}: {first}")))
            .collect()
    };
    let named = |names: &'static [&'static str]| move || names.iter().map(|&name| (name.into(), name.into())).collect();
    let switch = move |label, flag: fn(&mut InputFlags) -> &mut bool| {
        check(label, move || *flag(&mut app.flags.get()), move |on| app.reread(|flags| *flag(flags) = on))
    };
    let header = move || app.flags.read().header.map(|is| is.to_string()).unwrap_or_default();
    let row = |fields: Vec<String>| view! { <tr>{fields.into_iter().map(|field| view! { <td>{field}</td> }).collect_view()}</tr> };
    let notes = move || {
        app.loaded.get().into_iter().flat_map(|graph| graph.notes).map(|note| view! { <li>{note}</li> }).collect_view()
    };
    let formats =
        || graphhost_formats::Format::ALL.iter().map(|format| (format.name().into(), format.name().into())).collect();
    view! {
        <section id="reading" aria-label="How the file is read">
            <div class="fields">
                {picker(app, "Source column", |flags| &mut flags.source_column, columns)}
                {picker(app, "Target column", |flags| &mut flags.target_column, columns)}
                {picker(app, "Weight column", |flags| &mut flags.weight_column, move || [choices(&[("none", "none")]), columns()].concat())}
                {select("First row", || choices(&[("", "automatic"), ("true", "is a header"), ("false", "is an edge")]), header, move |is| app.reread(|flags| flags.header = is.parse().ok()))}
                {picker(app, "Separator", |flags| &mut flags.separator, named(&["comma", "semicolon", "tab", "pipe", "space"]))}
                {picker(app, "Decimal mark", |flags| &mut flags.decimal, named(&["point", "comma"]))}
                {picker(app, "Format", |flags| &mut flags.format, formats)}
                {picker(app, "Comments", |flags| &mut flags.comment, named(&["#", "%", "none"]))}
                {picker(app, "Repeated edges", |flags| &mut flags.duplicates, named(&["keep", "sum", "min", "max", "error"]))}
                {field("Encoding".into(), "utf-8".into(), text_of(app, |flags| &mut flags.encoding), setter(app, |flags| &mut flags.encoding))}
            </div>
            <div class="row">
                {switch("Reverse", |flags| &mut flags.reverse)}
                {switch("No loops or repeats", |flags| &mut flags.simple)}
                {switch("Skip bad rows", |flags| &mut flags.skip_bad_rows)}
                {file_button("Vertices…", "", move |files| app.take_files(files, true))}
                <button on:click=move |_| app.is_asking.set(false)>"Close"</button>
            </div>
            <table aria-label="The first rows"><tbody>{move || app.preview.get().into_iter().map(row).collect_view()}</tbody></table>
            <ul class="hint">{notes}</ul>
        </section>
    }
}
