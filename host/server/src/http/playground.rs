//! The playground's files, which need no token.

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use graphhost_api::algorithm_id;
use graphhost_playground::{FILES, File};

/// The page has its own policy, for hosts that send none. This is what only a header can say.
const POLICY: [(header::HeaderName, &str); 1] = [(header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")];

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, file| {
        if file.path == "index.html" {
            let page = String::from_utf8_lossy(&file.bytes()).replacen("<html", "<html data-served", 1);
            return router.route("/", get(async || (POLICY, Html(page))));
        }
        let tag = format!("W/\"{:.16}\"", algorithm_id(file.gzip));
        router.route(&format!("/{}", file.path), get(async move |headers: HeaderMap| answer(file, &tag, &headers)))
    })
}

fn answer(file: &File, tag: &str, request: &HeaderMap) -> Response {
    let has = |name, word: &str| {
        request.get(name).and_then(|value| value.to_str().ok()).is_some_and(|value| value.contains(word))
    };
    let headers = [
        (header::CONTENT_TYPE, file.media_type()),
        (header::ETAG, tag),
        (header::CACHE_CONTROL, "no-cache"),
        (header::VARY, "Accept-Encoding"),
    ];
    if has(header::IF_NONE_MATCH, tag) {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else if has(header::ACCEPT_ENCODING, "gzip") {
        (headers, [(header::CONTENT_ENCODING, "gzip")], file.gzip).into_response()
    } else {
        (headers, file.bytes()).into_response()
    }
}
