//! What the server says about itself.

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use graphhost_api::{Account, Problem};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Info, OpenApi, Ref, ResponseBuilder};
use utoipa::{PartialSchema, ToSchema};

use super::{Shared, check_open};
use crate::error::{Error, Result};
use crate::store::Caller;

/// Get this token's name, quota and use
#[utoipa::path(get, path = "/account", tag = "server", responses((status = OK, description = "The account", body = Account)))]
pub async fn account(State(app): Shared, caller: Caller) -> Result<Json<Account>> {
    Ok(Json(Account {
        name: caller.name.to_string(),
        quota: caller.quota,
        stored: app.store.stored_by(&caller).await?,
    }))
}

/// Ask whether the server takes work
///
/// It answers 503 while it drains.
#[utoipa::path(get, path = "/healthz", tag = "server", security(()), responses((status = OK, description = "It does", body = String)))]
pub async fn health(State(app): Shared) -> Result<&'static str> {
    check_open(&app).map(|()| "ok\n")
}

/// Get metrics for Prometheus
///
/// They cover all tokens, so only the operator's may read them.
#[utoipa::path(get, path = "/metrics", tag = "server",
    responses((status = OK, description = "The metrics", body = String, content_type = "application/openmetrics-text")))]
pub async fn metrics(State(app): Shared, caller: Caller) -> Result<impl IntoResponse> {
    if !caller.is_operator() {
        return Err(Error::new(StatusCode::FORBIDDEN, "only the operator's token may read the metrics"));
    }
    Ok((
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        app.metrics_text().await?,
    ))
}

/// Adds what holds for every call to the document that the routes made.
pub fn complete(mut document: OpenApi) -> OpenApi {
    document.info = Info::new("graphhost", env!("CARGO_PKG_VERSION"));
    document.info.description = Some("Run sandboxed graph algorithms on uploaded graphs.".into());
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    components.schemas.insert(Problem::name().into(), Problem::schema());
    document.security = Some(vec![SecurityRequirement::new("token", [""; 0])]);
    let content = Content::new(Some(Ref::from_schema_name(Problem::name())));
    let problem =
        ResponseBuilder::new().description("What went wrong").content("application/problem+json", content).build();
    for path in document.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.put, &mut path.post, &mut path.delete].into_iter().flatten() {
            operation.responses.responses.insert("default".into(), problem.clone().into());
        }
    }
    document
}
