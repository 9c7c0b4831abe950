//! What the server has for this token.

use std::sync::Arc;

use graphhost_api::{Algorithm, Graph, ImportRequest, Job, State, StoreInfo};
use leptos::prelude::*;

use crate::app::{App, Chosen, Origin, Source};
use crate::browser::{self, Result, counted, parse, pause};
use crate::drawing::shortened;
use crate::server::{Body, Server};

const REFRESH_MILLISECONDS: i32 = 1000;

/// One line of a list.
#[derive(Clone, PartialEq)]
struct Item {
    id: String,
    name: String,
    about: String,
    actions: Vec<Action>,
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Use,
    Download,
    Cancel,
    Delete,
    /// Makes a graph of a store, or of one of its tables.
    Import {
        has_tables: bool,
    },
}

impl Action {
    fn name(self) -> &'static str {
        match self {
            Self::Use => "Use",
            Self::Download => "Download",
            Self::Cancel => "Cancel",
            Self::Delete => "Delete",
            Self::Import { .. } => "Import",
        }
    }
}

const SHELVES: [&str; 4] = ["jobs", "graphs", "algorithms", "stores"];

async fn look(server: &Server) -> Result<[Vec<Item>; 4]> {
    let (jobs, graphs, algorithms): (Vec<Job>, Vec<Graph>, Vec<Algorithm>) =
        (server.get("jobs").await?, server.get("graphs").await?, server.get("algorithms").await?);
    let usable = |own: bool| [Action::Use].into_iter().chain(own.then_some(Action::Delete)).collect();
    let job = |job: Job| {
        let algorithm = algorithms.iter().find(|own| own.id == job.algorithm).map_or(&job.algorithm, |own| &own.name);
        let graph = graphs.iter().find(|own| own.id == job.graph).map_or("a graph that is gone", |own| &own.name);
        let detail = job.error.or(job.progress.map(|progress| format!("superstep {}", progress.superstep)));
        let first = if job.state.is_final() {
            (job.state == State::Succeeded).then_some(Action::Download)
        } else {
            Some(Action::Cancel)
        };
        Item {
            id: job.id,
            name: format!("{} on {graph}", shortened(algorithm, 24)),
            about: [job.state.name().to_owned()].into_iter().chain(detail).collect::<Vec<_>>().join(": "),
            actions: first.into_iter().chain([Action::Delete]).collect(),
        }
    };
    let graph = |graph: &Graph| {
        let about =
            format!("{}, {}", counted(graph.vertices, "vertex", "vertices"), counted(graph.edges, "edge", "edges"));
        Item { id: graph.id.clone(), name: graph.name.clone(), about, actions: usable(graph.own) }
    };
    let algorithm = |own: &Algorithm| {
        let about = if own.bundled {
            "bundled"
        } else if own.own {
            "yours"
        } else {
            "shared"
        }
        .into();
        Item { id: own.id.clone(), name: own.name.clone(), about, actions: usable(own.own) }
    };
    let store = |StoreInfo { name, kind, writable, has_tables }| {
        let about = format!("{kind}, {}", if writable { "writable" } else { "read-only" });
        Item { id: name.clone(), name, about, actions: vec![Action::Import { has_tables }] }
    };
    Ok([
        jobs.into_iter().map(job).collect(),
        graphs.iter().map(graph).collect(),
        algorithms.iter().rev().map(algorithm).collect(),
        server.get::<Vec<_>>("stores").await?.into_iter().map(store).collect(),
    ])
}

async fn act(app: App, shelf: &str, Item { id, name, .. }: Item, action: Action) -> Result<()> {
    let (server, path) = (app.server.get_untracked().ok_or("the server needs a token")?, format!("{shelf}/{id}"));
    match action {
        Action::Use if shelf == "graphs" => {
            app.set_new_graph(Source { title: name, stored: Some(id), ..Source::default() }, false)
        }
        Action::Use => {
            let manifest = Arc::new(parse(server.get::<Algorithm>(&path).await?.manifest.get())?);
            app.set_algorithm(Chosen { manifest, origin: Origin::Stored(id) });
        }
        Action::Download => browser::save(&browser::file(
            &format!("{id}.csv"),
            &server.call("GET", &format!("{path}/result")).await?.buffer,
        ))?,
        Action::Cancel => _ = server.call("POST", &format!("{path}/cancel")).await?,
        Action::Delete if window().confirm_with_message(&format!("Delete {name} from the server?")) == Ok(true) => {
            _ = server.call("DELETE", &path).await?
        }
        Action::Delete => {}
        Action::Import { has_tables } => {
            let ask = || window().prompt_with_message(&format!("Which table of {name} holds the edges?")).ok()?;
            let table = has_tables.then(ask).flatten();
            if table.is_some() == has_tables {
                let request = serde_json::to_string(&ImportRequest { table, vertex_table: None }).unwrap_or_default();
                server.send("POST", &format!("{path}/graphs"), Body::Text(&request), drop).await?;
            }
        }
    }
    if action == Action::Use {
        app.changed();
    }
    Ok(())
}

#[component]
pub fn Console(app: App) -> impl IntoView {
    let (shelves, trouble, token) =
        (RwSignal::new(<[Vec<Item>; 4]>::default()), RwSignal::new(None), RwSignal::new(String::new()));
    app.aside(async move {
        while !shelves.is_disposed() {
            if let Some(server) = app.server.get_untracked() {
                let found = look(&server).await;
                trouble.try_set(found.as_ref().err().cloned());
                shelves.try_set(found.unwrap_or_default());
            }
            pause(REFRESH_MILLISECONDS).await;
        }
        Ok(())
    });
    let list = move |(index, shelf): (usize, &'static str)| {
        let line = move |item: Item| {
            let id = StoredValue::new(item.id);
            let now =
                Memo::new(move |_| shelves.read()[index].iter().find(|item| item.id == *id.read_value()).cloned());
            let actions = Memo::new(move |_| now.get().map(|item| item.actions).unwrap_or_default());
            let button = move |action: Action| {
                let name = action.name();
                view! { <button on:click=move |_| _ = now.get().map(|item| app.aside(act(app, shelf, item, action)))>{name}</button> }
            };
            view! {
                <li>
                    <div><strong>{shortened(&item.name, 80)}</strong><span class="hint">{move || now.get().map(|item| shortened(&item.about, 200))}</span></div>
                    {move || actions.get().into_iter().map(button).collect_view()}
                </li>
            }
        };
        // Most servers offer no store.
        let is_hidden = move || shelf == "stores" && shelves.read()[index].is_empty();
        view! { <div hidden=is_hidden><h3>{shelf}</h3><ul id=shelf><For each=move || shelves.read()[index].clone() key=|item| item.id.clone() children=line /></ul></div> }
    };
    let sign_in = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        app.set_token(token.get().trim().into());
    };
    view! {
        <div class="panel console">
            <form class="row" hidden=move || app.server.read().is_some() && trouble.read().is_none() on:submit=sign_in>
                <label><span>"Token"</span><input type="password" autocomplete="off" bind:value=token /></label>
                <button>"Connect"</button>
                <p class="hint">{move || trouble.get().unwrap_or("Large graphs can run on this server once you give a token.".into())}</p>
            </form>
            <div class="shelves" hidden=move || app.server.read().is_none()>{SHELVES.into_iter().enumerate().map(list).collect_view()}</div>
        </div>
    }
}
