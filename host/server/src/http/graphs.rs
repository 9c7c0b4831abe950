//! `/graphs`.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use graphhost_api::{Graph, InputFlags};

use super::extract::{Id, Query};
use super::shelf::shelf_handlers;
use super::upload::Intake;
use super::{Shared, located};
use crate::catalogue::{GraphDetails, GraphFiles};
use crate::error::Result;
use crate::store::Caller;

/// A graph of several files.
#[derive(utoipa::ToSchema)]
#[expect(dead_code, reason = "it describes the form")]
struct GraphForm {
    /// The files of edges.
    #[schema(content_media_type = "application/octet-stream")]
    edges: Vec<String>,
    /// The files of vertices and their columns.
    #[schema(content_media_type = "application/octet-stream", required = false)]
    vertices: Vec<String>,
}

/// Upload a graph
///
/// The body is a file in any input format, or a form. The answer comes when it has been parsed and is on the disk.
#[utoipa::path(post, path = "/graphs", tag = "graphs", params(InputFlags),
    request_body(content(("application/octet-stream"), (GraphForm = "multipart/form-data"))),
    responses((status = CREATED, description = "The graph", body = Graph)))]
pub async fn upload_graph(
    State(app): Shared,
    caller: Caller,
    Query(flags): Query<InputFlags>,
    headers: HeaderMap,
    body: Body,
) -> Result<impl IntoResponse> {
    let mut files = GraphFiles::to_be_read_with(&flags)?;
    let mut intake = Intake::begin(&app, &caller, &headers, u64::MAX).await?;
    for (part, file) in intake.receive(&headers, body, &["edges", "vertices"], flags.name.as_deref()).await? {
        if part == 0 { &mut files.edges } else { &mut files.vertices }.push(file);
    }
    let graph = app.add_graph(&caller, files, intake.draft).await?;
    Ok((StatusCode::CREATED, located("graphs", &graph.id), Json(graph)))
}

/// List the graphs that this token can use, newest first
#[utoipa::path(get, path = "/graphs", tag = "graphs", responses((status = OK, description = "The graphs", body = Vec<Graph>)))]
pub async fn list_graphs(State(app): Shared, caller: Caller) -> Result<Json<Vec<Graph>>> {
    Ok(Json(app.store.uploads::<GraphDetails>(&caller).await?.into_iter().map(Into::into).collect()))
}

/// Get a graph's description
#[utoipa::path(get, path = "/graphs/{id}", tag = "graphs", params(("id" = String, Path)),
    responses((status = OK, description = "The graph", body = Graph)))]
pub async fn get_graph(State(app): Shared, caller: Caller, Id(id): Id) -> Result<Json<Graph>> {
    Ok(Json(app.store.upload::<GraphDetails>(&caller, &id).await?.into()))
}

shelf_handlers!(
    GraphDetails,
    "graphs",
    "/graphs/{id}",
    "/graphs/{id}/shared",
    delete_graph,
    share_graph,
    unshare_graph
);
