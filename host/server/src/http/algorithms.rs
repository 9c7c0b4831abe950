//! `/algorithms`.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use graphhost_api::Algorithm;
use graphhost_sandbox::LARGEST_COMPONENT;
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{Id, Query};
use super::shelf::shelf_handlers;
use super::upload::Intake;
use super::{Shared, located};
use crate::catalogue::AlgorithmDetails;
use crate::error::{Error, Result};
use crate::store::Caller;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Naming {
    /// The file's name, for messages.
    name: Option<String>,
}

/// Upload an algorithm
///
/// The body is a component. The same bytes always get the same id.
#[utoipa::path(post, path = "/algorithms", tag = "algorithms", params(Naming), request_body(content_type = "application/wasm"),
    responses((status = CREATED, description = "The algorithm", body = Algorithm)))]
pub async fn upload_algorithm(
    State(app): Shared,
    caller: Caller,
    Query(Naming { name }): Query<Naming>,
    headers: HeaderMap,
    body: Body,
) -> Result<impl IntoResponse> {
    let mut intake = Intake::begin(&app, &caller, &headers, LARGEST_COMPONENT as u64).await?;
    let files = intake.receive(&headers, body, &["component"], name.as_deref()).await?;
    let [(_, file)] = &files[..] else { return Err(Error::bad("an algorithm is one file")) };
    let algorithm = app.add_algorithm(&caller, file.sha256.clone(), &file.name, intake.draft).await?;
    Ok((StatusCode::CREATED, located("algorithms", &algorithm.id), Json(algorithm)))
}

/// List the algorithms that this token can run
///
/// The bundled ones come first.
#[utoipa::path(get, path = "/algorithms", tag = "algorithms",
    responses((status = OK, description = "The algorithms", body = Vec<Algorithm>)))]
pub async fn list_algorithms(State(app): Shared, caller: Caller) -> Result<Json<Vec<Algorithm>>> {
    app.algorithms(&caller).await.map(Json)
}

/// Get an algorithm
#[utoipa::path(get, path = "/algorithms/{id}", tag = "algorithms",
    params(("id" = String, Path, description = "Its id, or a bundled name")),
    responses((status = OK, description = "The algorithm", body = Algorithm)))]
pub async fn get_algorithm(State(app): Shared, caller: Caller, Id(id): Id) -> Result<Json<Algorithm>> {
    Ok(Json(app.algorithm(&caller, &id).await?.0))
}

shelf_handlers!(
    AlgorithmDetails,
    "algorithms",
    "/algorithms/{id}",
    "/algorithms/{id}/shared",
    delete_algorithm,
    share_algorithm,
    unshare_algorithm
);
