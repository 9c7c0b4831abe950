//! The drawing, with its tools, its legend and the selected vertex.

use std::sync::Arc;

use graphhost_contract::manifest::ResultKind;
use leptos::prelude::*;
use serde_json::{Map, Value};

use super::canvas::{Canvases, View};
use super::controls::{check, select};
use crate::app::App;
use crate::browser::{counted, number, parse};
use crate::drawing::{Drawing, EDGES, Legend, NO_VALUE, Paint, css, rounded, shortened, shown};

/// A column's values after the superstep that is shown, if one is and the algorithm has such a column.
fn stepped(app: App, drawing: &Drawing, column: &str) -> Option<Vec<Value>> {
    let rows: Vec<Map<String, Value>> = parse(&app.frame.get()?.rows).ok()?;
    let mut values = vec![Value::Null; drawing.ids.len()];
    for mut row in rows {
        let value = row.remove(column)?;
        drawing.places.get(row.get("id")?.as_str()?).inspect(|&&place| values[place] = value);
    }
    Some(values)
}

#[component]
pub fn Stage(app: App) -> impl IntoView {
    let [colour_choice, size_choice] = [(); 2].map(|()| RwSignal::new(String::new()));
    let column = move |choice: RwSignal<String>, is_size: bool| {
        Memo::new(move |_| {
            // A score makes a good size, and a distance or a group does not.
            let first = app.manifest().and_then(|manifest| manifest.columns.first().cloned());
            let first = first.filter(|first| {
                !is_size || (!first.nullable && matches!(first.kind, ResultKind::Float | ResultKind::Integer))
            });
            let is_there =
                |name: &String| app.drawing.read().as_ref().is_some_and(|drawing| drawing.column(name).is_some());
            [choice.get()].into_iter().chain(first.map(|first| first.name)).find(is_there).unwrap_or(EDGES.into())
        })
    };
    let (colour, size) = (column(colour_choice, false), column(size_choice, true));
    Effect::new(move || {
        app.algorithm.track();
        [colour_choice, size_choice].iter().for_each(|choice| choice.set(String::new()));
    });
    let paint = Memo::new(move |_| {
        let paint = |drawing: Arc<Drawing>| {
            let [last, sizes] = [colour, size].map(|name| drawing.column(&name.get()));
            let [now, sizes_now] = [colour, size].map(|name| stepped(app, &drawing, &name.get()));
            Some(Paint::new(now.as_deref().or(last)?, last?, sizes_now.as_deref().or(sizes)?))
        };
        Arc::new(app.drawing.get().and_then(paint).unwrap_or_default())
    });
    let view = View::new(app, paint);
    let columns = move |only_numbers: bool| {
        let drawing = app.drawing.get();
        let columns = drawing
            .iter()
            .flat_map(|drawing| &drawing.columns)
            .filter(|(_, values)| !only_numbers || values.iter().any(Value::is_number));
        columns.map(|(name, _)| (name.clone(), name.clone())).collect()
    };
    let drawn = move || app.drawing.read().as_ref().map_or(0, |drawing| drawing.ids.len());
    view! {
        <section class="stage" aria-label="Drawing" data-drawn=drawn>
            <Canvases view />
            <div class="tools">
                <Search view />
                {select("Colour", move || columns(false), move || colour.get(), move |name| colour_choice.set(name))}
                {select("Size", move || columns(true), move || size.get(), move |name| size_choice.set(name))}
                {check("Labels", move || view.with_labels.get(), move |on| view.with_labels.set(on))}
            </div>
            <div class="zoom">
                <button aria-label="Zoom in" on:click=move |_| view.zoom(1.5)>"+"</button>
                <button aria-label="Zoom out" on:click=move |_| view.zoom(1.0 / 1.5)>"−"</button>
                <button on:click=move |_| view.fit()>"Fit"</button>
                <button on:click=move |_| app.aside(view.save_picture())>"PNG"</button>
            </div>
            <div id="legend" class="card" hidden=move || drawn() == 0>
                <strong>{colour}</strong>
                {move || legend(paint.read().legend.clone())}
                <ul><li hidden=move || !paint.read().colours.contains(&NO_VALUE)><i style:background-color=css(NO_VALUE) />"no value"</li></ul>
                {move || extent(app)}
            </div>
            {move || app.selected.get().filter(|_| app.sketch.read().is_none()).map(|id| details(app, id))}
        </section>
    }
}

fn legend(legend: Legend) -> AnyView {
    match legend {
        Legend::None => ().into_any(),
        Legend::Scale { least, most, is_logarithmic, gradient } => view! {
            <div class="ramp" style:background-image=gradient />
            <div class="row spread"><span>{number(least)}</span><span>{is_logarithmic.then_some("log")}</span><span>{number(most)}</span></div>
        }
        .into_any(),
        Legend::Groups(largest, count) => {
            let more = (count > largest.len()).then(|| format!("and {} more", number((count - largest.len()) as f64)));
            let group = |(name, size, colour): (String, usize, _)| {
                view! { <li><i style:background-color=css(colour) />{shortened(&name, 18)}<span>{number(size as f64)}</span></li> }
            };
            view! { <ul>{largest.into_iter().map(group).collect_view()}</ul><span>{more}</span> }.into_any()
        }
    }
}

/// Says so if only a part is drawn.
fn extent(app: App) -> Option<impl IntoView> {
    let (drawing, around) = (app.drawing.get()?, app.around.get());
    let vertices = counted(drawing.ids.len(), "vertex", "vertices");
    let text = match &around {
        Some(id) => format!("{vertices} around {}", shortened(id, 18)),
        None => drawing.truncated.then(|| {
            format!("The top {vertices} of {}", number(app.loaded.get().map_or(0, |graph| graph.vertices) as f64))
        })?,
    };
    Some(
        view! { <p id="extent">{text} <button class="plain" hidden=around.is_none() on:click=move |_| app.look_around(None)>"Back"</button></p> },
    )
}

impl App {
    /// Draws a vertex's neighbourhood, or with none the whole graph.
    pub fn look_around(self, id: Option<String>) {
        let before = std::mem::replace(&mut *self.around.write(), id.clone());
        self.aside(async move {
            self.draw().await.map(|()| self.selected.set(id)).inspect_err(|_| self.around.set(before))
        });
    }
}

#[component]
fn Search(view: View) -> impl IntoView {
    let (app, text) = (view.app, RwSignal::new(String::new()));
    let matches = move || -> Vec<String> {
        let (Some(drawing), wanted) = (app.drawing.get(), text.get().to_lowercase()) else { return Vec::new() };
        let has = |vertex: &usize| {
            [&drawing.ids[*vertex], drawing.label(*vertex)].iter().any(|own| own.to_lowercase().contains(&wanted))
        };
        (0..drawing.ids.len()).filter(has).take(8).map(|vertex| drawing.ids[vertex].clone()).collect()
    };
    let find = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let Some(drawing) = app.drawing.get().filter(|_| !text.read().is_empty()) else { return };
        // In a part of a graph, a text that is no id here may well be one in the rest.
        let near = matches().into_iter().filter(|_| !drawing.truncated && app.around.read().is_none());
        match [text.get()].into_iter().chain(near).find_map(|id| Some((*drawing.places.get(&id)?, id))) {
            Some((vertex, id)) => {
                app.selected.set(Some(id));
                view.centre_on(vertex);
            }
            None => app.look_around(Some(text.get())),
        }
    };
    view! {
        <form role="search" on:submit=find>
            <input type="search" aria-label="Find a vertex" placeholder="Find a vertex" list="matches" bind:value=text />
            <datalist id="matches">{move || matches().into_iter().map(|id| view! { <option value=id /> }).collect_view()}</datalist>
        </form>
    }
}

fn details(app: App, id: String) -> impl IntoView {
    let id = StoredValue::new(id);
    let lines = move || {
        let (id, drawing) = (id.get_value(), app.drawing.get()?);
        let Some(frame) = app.frame.get() else {
            let vertex = *drawing.places.get(&id)?;
            return Some(
                drawing
                    .columns
                    .iter()
                    .map(|(name, values)| (name.clone(), shortened(&shown(&values[vertex]), 200)))
                    .collect(),
            );
        };
        let inbox: Vec<_> = frame
            .arrived
            .iter()
            .filter(|letter| letter.to == id)
            .map(|letter| format!("{} from {}", rounded(&letter.text), letter.from))
            .collect();
        let more = (inbox.len() > 12).then(|| format!("and {} more", inbox.len() - 12));
        let inbox = (!inbox.is_empty())
            .then(|| ("inbox".to_owned(), inbox.into_iter().take(12).chain(more).collect::<Vec<_>>().join("\n")));
        let asleep = vec![("asleep".into(), "It does not run in this superstep.".into())];
        let visit = frame.visits.iter().find(|visit| visit.vertex == id).map_or(asleep, |visit| visit.lines.clone());
        Some(visit.into_iter().map(|(label, line)| (label, rounded(&line))).chain(inbox).collect::<Vec<_>>())
    };
    let line = |(name, value): (String, String)| view! { <dt>{name}</dt><dd>{value}</dd> };
    let param = move |name: String| {
        let text = format!("Use as {name}");
        let set = move |_| {
            app.params.write().insert(name.clone(), id.get_value());
            app.changed();
        };
        view! { <button on:click=set>{text}</button> }
    };
    view! {
        <div id="vertex" class="card">
            <div class="row spread">
                <strong>{shortened(&id.get_value(), 200)}</strong>
                <button class="plain" aria-label="Close" on:click=move |_| app.selected.set(None)>"×"</button>
            </div>
            <dl>{move || lines().into_iter().flatten().map(line).collect_view()}</dl>
            <div class="row">
                {move || app.vertex_params().into_iter().map(|own| param(own.name)).collect_view()}
                <button on:click=move |_| app.look_around(Some(id.get_value()))>"Neighbours"</button>
            </div>
        </div>
    }
}
