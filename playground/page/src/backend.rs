//! The two places where a graph can be. Both answer the same questions in the same way.

use graphhost_api::{self as api, Event, JobRequest, ResultQuery, State, SubgraphQuery};
use playground_protocol::{Ran, Request};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::FormData;

use crate::app::{Origin, Source};
use crate::browser::{Result, json, message, parse};
use crate::server::{Answer, Body, Server, with_query};
use crate::worker::Worker;

#[derive(Clone)]
pub enum Backend {
    Browser(Worker),
    Server { server: Server, graph: String, job: String },
}

/// Cancels a job that nobody is waiting for any more.
struct Abandon(Option<(Server, String)>);

impl Drop for Abandon {
    fn drop(&mut self) {
        if let Some((server, job)) = self.0.take() {
            spawn_local(async move { _ = server.call("POST", &format!("jobs/{job}/cancel")).await });
        }
    }
}

pub async fn upload(
    server: &Server,
    source: &Source,
    flags: &api::InputFlags,
    sent: impl Fn(f64),
) -> Result<api::Graph> {
    let form = FormData::new().map_err(message)?;
    for (part, files) in [("edges", &source.edges), ("vertices", &source.vertices)] {
        files
            .iter()
            .try_for_each(|file| form.append_with_blob_and_filename(part, file, &file.name()))
            .map_err(message)?;
    }
    server.send("POST", &with_query("graphs", flags), Body::Form(&form), sent).await?.parsed()
}

impl Backend {
    /// Afterwards, questions about a result are about this job's.
    pub async fn run(&mut self, algorithm: &Origin, mut request: JobRequest, hear: impl Fn(Event)) -> Result<Ran> {
        let (server, graph, job) = match (self, algorithm) {
            (Self::Server { server, graph, job }, _) => (server, graph, job),
            (Self::Browser(worker), Origin::Library(file) | Origin::Dropped(file)) => {
                return Ok(worker.ask(Request::Run(request.into()), std::slice::from_ref(file), hear).await?.0);
            }
            (Self::Browser(_), Origin::Stored(_)) => {
                return Err("the algorithm is on the server; choose to run it there".into());
            }
        };
        request.graph = graph.clone();
        let is_bundled = matches!(algorithm, Origin::Library(_))
            && server.call("GET", &format!("algorithms/{}", request.algorithm)).await.is_ok();
        match algorithm {
            Origin::Stored(id) => request.algorithm = id.clone(),
            Origin::Library(file) | Origin::Dropped(file) if !is_bundled => {
                let path = with_query("algorithms", &[("name", file.name())]);
                request.algorithm =
                    server.send("POST", &path, Body::File(file), drop).await?.parsed::<api::Algorithm>()?.id;
            }
            _ => {}
        }
        *job = server.send("POST", "jobs", Body::Text(&json(&request)), drop).await?.parsed::<api::Job>()?.id;
        let mut abandon = Abandon(Some((server.clone(), job.clone())));
        server.listen(job, hear).await?;
        let ended = server.get::<api::Job>(&format!("jobs/{job}?wait=1d")).await;
        abandon.0 = None;
        match ended? {
            api::Job { stats: Some(stats), .. } => parse(stats.get()),
            api::Job { state: State::Queued | State::Running, .. } => {
                Err("the server is stopping; the job will go on when it is back".into())
            }
            api::Job { error, .. } => Err(error.unwrap_or("the job was cancelled".into())),
        }
    }

    pub async fn result(&self, query: ResultQuery) -> Result<Answer> {
        match self {
            Self::Browser(worker) => {
                worker.ask(Request::Result(query), &[], drop).await.map(|(total, buffer)| Answer { buffer, total })
            }
            Self::Server { server, job, .. } => {
                server.call("GET", &with_query(&format!("jobs/{job}/result"), &query)).await
            }
        }
    }

    pub async fn subgraph(&self, query: SubgraphQuery, with_result: bool, hear: impl Fn(Event)) -> Result<JsValue> {
        match self {
            Self::Browser(worker) => Ok(worker.ask::<()>(Request::Subgraph(query, with_result), &[], hear).await?.1),
            Self::Server { server, graph, job } => {
                let owner = if with_result { format!("jobs/{job}") } else { format!("graphs/{graph}") };
                Ok(server.call("GET", &with_query(&format!("{owner}/subgraph"), &query)).await?.buffer)
            }
        }
    }
}
