//! A job's result, and parts of a graph to draw.

use std::fs::File;
use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use graphhost_api::{self as api, Job, ResultQuery, SubgraphQuery};
use graphhost_export::Format;
use graphhost_graph::{Budget, SharedBytes};
use graphhost_job::{Excerpt, Imported, StoredGraph, StoredResult};

use super::Shared;
use super::download::download;
use super::extract::{Id, Query};
use crate::app::App;
use crate::catalogue::GraphDetails;
use crate::error::{Error, Result};
use crate::store::{Caller, Key, Upload};

/// A result that has been found, and has yet to be checked.
pub enum Found {
    Small(Vec<u8>),
    Large(File),
}

impl Found {
    pub fn open(self, budget: &Budget) -> Result<StoredResult, graphhost_job::Error> {
        match self {
            Self::Small(bytes) => StoredResult::from_bytes(SharedBytes::new(bytes), budget),
            Self::Large(file) => StoredResult::open(&file, budget),
        }
    }
}

pub async fn find_result(app: &App, caller: &Caller, id: &str) -> Result<(Job, Found)> {
    let job = app.job(caller, id).await?;
    let found = match (job.state, Key::parse(&job.id)) {
        (api::State::Succeeded, Some(key)) => match app.store.small_result(id).await? {
            Some(bytes) => Found::Small(bytes),
            None => Found::Large(tokio::fs::File::open(app.store.folder().join(key.result())).await?.into_std().await),
        },
        (api::State::Failed, _) => {
            return Err(Error::conflict(format!("the job failed: {}", job.error.unwrap_or_default())));
        }
        (state, _) => return Err(Error::conflict(format!("the job is {}, and has no result", state.name()))),
    };
    Ok((job, found))
}

fn on_disk(app: &App, Upload { object, details, .. }: Upload<GraphDetails>) -> Result<(StoredGraph, Imported)> {
    Ok((details.files.on_disk(app.store.folder(), &object)?, details.imported))
}

const GRAPH_IS_GONE: &str = "this needs the job's graph, which is no longer there; upload it again";

async fn graph_of(app: &App, caller: &Caller, job: &Job) -> Result<Option<(StoredGraph, Imported)>> {
    app.store.find_upload(caller, &job.graph).await?.map(|upload| on_disk(app, upload)).transpose()
}

fn media_type(format: Format) -> HeaderValue {
    HeaderValue::from_static(match format {
        Format::Csv => "text/csv; charset=utf-8",
        Format::Tsv => "text/tab-separated-values; charset=utf-8",
        Format::Json => "application/json",
        Format::Jsonl => "application/jsonl",
        Format::Parquet => "application/vnd.apache.parquet",
        Format::Arrow => "application/vnd.apache.arrow.file",
        Format::Avro => "application/avro",
        Format::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        Format::GraphMl | Format::Gexf => "application/xml",
        _ => "text/plain; charset=utf-8",
    })
}

/// Download a result
///
/// With no query, these are the bytes that the command line prints.
#[utoipa::path(get, path = "/jobs/{id}/result", tag = "jobs", params(("id" = String, Path), ResultQuery), responses(
    (status = OK, description = "The rows, in the format that was asked for", content(("text/csv"), ("application/json"), ("*/*")),
        headers(("X-Total-Count" = u64, description = "The rows on all pages together"))),
))]
pub async fn job_result(
    State(app): Shared,
    caller: Caller,
    Id(id): Id,
    Query(query): Query<ResultQuery>,
) -> Result<Response> {
    let selection = query.selection()?;
    let (job, found) = find_result(&app, &caller, &id).await?;
    let graph = if selection.holds_graph() { graph_of(&app, &caller, &job).await? } else { None };
    let is_small = matches!(found, Found::Small(_)) && !selection.holds_graph();
    let file_name = format!("attachment; filename=\"{}.{}\"", job.id, selection.format.extension());
    download(&app, &caller, is_small, move |out, budget| {
        let result = found.open(budget)?;
        let page = result.outcome().page(&selection, budget)?;
        let edges = match selection.holds_graph() {
            true => Some(result.edges(graph, budget)?.ok_or_else(|| Error::conflict(GRAPH_IS_GONE))?),
            false => None,
        };
        out.headers.insert(header::CONTENT_TYPE, media_type(selection.format));
        out.headers.insert("x-total-count", page.total.into());
        out.headers.extend(file_name.try_into().map(|value| (header::CONTENT_DISPOSITION, value)));
        Ok(page.write(edges.as_ref(), out, budget)?)
    })
    .await
}

/// Some vertices with their columns, and the edges between them. Ids are strings.
#[derive(utoipa::ToSchema)]
#[expect(dead_code, reason = "it describes what an excerpt writes")]
struct Subgraph {
    directed: bool,
    /// Whether a limit left out vertices or edges.
    truncated: bool,
    /// Each has its `id`, any result's columns and its own.
    #[schema(value_type = Vec<Object>)]
    vertices: (),
    /// Each has its `source`, its `target` and perhaps a `weight`.
    #[schema(value_type = Vec<Object>)]
    edges: (),
}

async fn draw(
    app: &Arc<App>,
    caller: &Caller,
    excerpt: Excerpt,
    graph: StoredGraph,
    result: Option<Found>,
) -> Result<Response> {
    download(app, caller, false, move |out, budget| {
        out.headers.insert(header::CONTENT_TYPE, media_type(Format::Json));
        let result = result.map(|found| found.open(budget)).transpose()?;
        Ok(excerpt.write(&graph.open(budget)?, result.as_ref().map(StoredResult::outcome), out, budget)?)
    })
    .await
}

/// Get a part of a job's graph, with its results
#[utoipa::path(get, path = "/jobs/{id}/subgraph", tag = "jobs", params(("id" = String, Path), SubgraphQuery),
    responses((status = OK, description = "The subgraph", body = Subgraph)))]
pub async fn job_subgraph(
    State(app): Shared,
    caller: Caller,
    Id(id): Id,
    Query(query): Query<SubgraphQuery>,
) -> Result<Response> {
    let (job, found) = find_result(&app, &caller, &id).await?;
    draw(
        &app,
        &caller,
        query.excerpt()?,
        graph_of(&app, &caller, &job).await?.ok_or_else(|| Error::conflict(GRAPH_IS_GONE))?.0,
        Some(found),
    )
    .await
}

/// Get a part of a graph
#[utoipa::path(get, path = "/graphs/{id}/subgraph", tag = "graphs", params(("id" = String, Path), SubgraphQuery),
    responses((status = OK, description = "The subgraph", body = Subgraph)))]
pub async fn graph_subgraph(
    State(app): Shared,
    caller: Caller,
    Id(id): Id,
    Query(query): Query<SubgraphQuery>,
) -> Result<Response> {
    let (graph, _) = on_disk(&app, app.store.upload(&caller, &id).await?)?;
    draw(&app, &caller, query.excerpt()?, graph, None).await
}
