//! What the server has for this token.

use std::sync::Arc;

use graphhost_api::{Algorithm, Graph, Job, State};
use leptos::prelude::*;

use crate::app::{App, Chosen, Origin, Source};
use crate::browser::{self, Result, counted, parse, pause};
use crate::drawing::shortened;
use crate::server::Server;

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
}

const SHELVES: [&str; 3] = ["jobs", "graphs", "algorithms"];

async fn look(server: &Server) -> Result<[Vec<Item>; 3]> {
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
    Ok([
        jobs.into_iter().map(job).collect(),
        graphs.iter().map(graph).collect(),
        algorithms.iter().rev().map(algorithm).collect(),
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
    }
    if action == Action::Use {
        app.changed();
    }
    Ok(())
}

#[component]
pub fn Console(app: App) -> impl IntoView {
    let (shelves, trouble, token) =
        (RwSignal::new(<[Vec<Item>; 3]>::default()), RwSignal::new(None), RwSignal::new(String::new()));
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
                let name = ["Use", "Download", "Cancel", "Delete"][action as usize];
                view! { <button on:click=move |_| _ = now.get().map(|item| app.aside(act(app, shelf, item, action)))>{name}</button> }
            };
            view! {
                <li>
                    <div><strong>{shortened(&item.name, 80)}</strong><span class="hint">{move || now.get().map(|item| shortened(&item.about, 200))}</span></div>
                    {move || actions.get().into_iter().map(button).collect_view()}
                </li>
            }
        };
        view! { <div><h3>{shelf}</h3><ul id=shelf><For each=move || shelves.read()[index].clone() key=|item| item.id.clone() children=line /></ul></div> }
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
