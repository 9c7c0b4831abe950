//! The routes, and what every request passes through.

mod algorithms;
mod connections;
mod download;
mod events;
mod extract;
mod graphs;
mod jobs;
mod meta;
#[cfg(feature = "playground")]
mod playground;
mod results;
mod shelf;
mod stores;
mod transfers;
mod upload;

use std::sync::Arc;
use std::time::Instant;

use axum::body::HttpBody;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use graphhost_api::{Problem, ROOT, TOKEN_VARIABLE};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::connections::serve;
pub use self::transfers::Transfers;
use crate::app::App;
use crate::error::{Error, Result};
use crate::store::Caller;

type Shared = State<Arc<App>>;

fn router(app: Arc<App>) -> Router {
    let api = OpenApiRouter::new()
        .routes(routes!(algorithms::upload_algorithm, algorithms::list_algorithms))
        .routes(routes!(algorithms::get_algorithm, algorithms::delete_algorithm))
        .routes(routes!(algorithms::share_algorithm, algorithms::unshare_algorithm))
        .routes(routes!(graphs::upload_graph, graphs::list_graphs))
        .routes(routes!(graphs::get_graph, graphs::delete_graph))
        .routes(routes!(graphs::share_graph, graphs::unshare_graph))
        .routes(routes!(results::graph_subgraph))
        .routes(routes!(jobs::submit_job, jobs::list_jobs))
        .routes(routes!(jobs::get_job, jobs::delete_job))
        .routes(routes!(jobs::cancel_job))
        .routes(routes!(events::job_events))
        .routes(routes!(results::job_result))
        .routes(routes!(results::job_subgraph))
        .routes(routes!(stores::list_stores))
        .routes(routes!(stores::import_graph))
        .routes(routes!(stores::export_result))
        .routes(routes!(meta::account));
    let guarded = OpenApiRouter::new().nest(ROOT, api).routes(routes!(meta::metrics));
    let guarded = guarded.route_layer(from_fn_with_state(app.clone(), authenticate));
    let (router, document) = guarded.routes(routes!(meta::health)).split_for_parts();
    #[cfg(feature = "playground")]
    let router = router.merge(playground::routes());
    let document = Json(meta::complete(document));
    router
        .route(&format!("{ROOT}/openapi.json"), get(async || document))
        .fallback(async || Error::new(StatusCode::NOT_FOUND, format!("there is no such path; see {ROOT}/openapi.json")))
        .method_not_allowed_fallback(async || {
            Error::new(StatusCode::METHOD_NOT_ALLOWED, "this path does not take that method")
        })
        .layer(from_fn_with_state(app.clone(), observe))
        .with_state(app)
}

async fn authenticate(State(app): Shared, mut request: Request, next: Next) -> Result<Response> {
    let refused = |why: &str| Error::new(StatusCode::UNAUTHORIZED, why);
    let given = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.as_bytes().split_at_checked("Bearer ".len()));
    let Some((_, secret)) = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"Bearer ")) else {
        return Err(refused(&format!(
            "send a token as `Authorization: Bearer TOKEN`; the command line reads it from {TOKEN_VARIABLE}"
        )));
    };
    let caller = app.store.identify(secret.trim_ascii(), &app.operator_token).await?;
    let caller = caller.ok_or_else(|| refused("the token is wrong, or has been revoked"))?;
    request.extensions_mut().insert(caller.clone());
    let mut response = next.run(request).await;
    response.extensions_mut().insert(caller);
    Ok(response)
}

/// Logs and counts a request, and keeps its answer out of caches and from being taken for a page.
async fn observe(State(app): Shared, request: Request, next: Next) -> Response {
    const METHODS: [Method; 5] = [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::DELETE];
    let (started, uri, route) =
        (Instant::now(), request.uri().clone(), request.extensions().get::<MatchedPath>().cloned());
    let method = METHODS.into_iter().find(|method| method == request.method());
    let method = method.as_ref().map_or("other", Method::as_str);
    let has_body = !request.body().is_end_stream();
    let mut response = next.run(request).await;

    let (status, took) = (response.status().as_u16(), started.elapsed());
    app.metrics.answered(method, route.as_ref().map_or("other", MatchedPath::as_str), status, took);
    let token = response.extensions().get::<Caller>().map(|caller| &*caller.name);
    tracing::info!(method, path = uri.path(), status, seconds = took.as_secs_f64(), token, "a request was answered");
    let headers = response.headers_mut();
    // A body that is refused unread ends the connection, so the client must not send its next request there.
    if has_body && status >= 400 {
        headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers
        .entry(header::CONTENT_SECURITY_POLICY)
        .or_insert(HeaderValue::from_static("default-src 'none'; frame-ancestors 'none'"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn located(collection: &str, id: &str) -> [(header::HeaderName, String); 1] {
    [(header::LOCATION, format!("{ROOT}/{collection}/{id}"))]
}

/// Refuses new work once the server has been told to stop.
fn check_open(app: &App) -> Result<()> {
    match app.draining.is_cancelled() {
        true => Err(Error::new(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping; try again when it is back")),
        false => Ok(()),
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let Self { status, message: detail } = self;
        if status.is_server_error() && status != StatusCode::SERVICE_UNAVAILABLE {
            tracing::error!(error = ?detail, "a request failed");
        }
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        let title = status.canonical_reason().unwrap_or_default().into();
        let problem = Problem { r#type: "about:blank".into(), title, status: status.as_u16(), detail };
        (status, advice, [(header::CONTENT_TYPE, "application/problem+json")], Json(problem)).into_response()
    }
}
