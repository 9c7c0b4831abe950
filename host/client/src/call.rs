//! Requests, and what their failures mean to a job.

use std::time::Duration;

use graphhost_api::{Problem, ROOT};
use graphhost_job::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::{self, Method, Response, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Body, Proxy};

const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
/// Ctrl-C waits for this at most.
const CANCEL_PATIENCE: Duration = Duration::from_millis(700);
const LONGEST_JSON: u64 = 64 << 20;

/// A server and a token. Cloning shares its connections.
#[derive(Clone)]
pub struct Client {
    agent: Agent,
    url: String,
    token: String,
}

/// Why a call gave no answer.
pub(crate) enum Refusal {
    Status(StatusCode, String),
    Unreachable(String),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Status(status, detail) if status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS => {
                Self::Usage(detail)
            }
            Refusal::Status(_, detail) | Refusal::Unreachable(detail) => Self::Failed(detail),
        }
    }
}

impl Client {
    /// Checks the address, and connects to nothing yet.
    pub fn new(url: &str, token: &str) -> Result<Self, Error> {
        let is_plain =
            |uri: &Uri| uri.query().is_none() && uri.authority().is_some_and(|host| !host.as_str().contains('@'));
        let uri = url.parse::<Uri>().ok().filter(|uri| is_plain(uri) && !url.contains('#'));
        let is_secure = match uri.as_ref().and_then(Uri::scheme_str) {
            Some("https") => true,
            Some("http") => false,
            _ => {
                return Err(Error::Usage(
                    "--server takes an address such as http://127.0.0.1:8080, with no token in it".into(),
                ));
            }
        };
        if !token.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) {
            return Err(Error::Usage("the token has characters that no token has".into()));
        }
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            // A proxy could read the token in plain HTTP.
            .proxy(Proxy::try_from_env().filter(|_| is_secure))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .user_agent(concat!("graphhost/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(CONNECT_PATIENCE));
        let url = url.trim_end_matches('/').trim_end_matches(ROOT).into();
        Ok(Self { agent: config.build().new_agent(), url, token: token.into() })
    }

    /// Cancels a job if the server can be told within a moment.
    pub fn abandon(&self, job: &str) {
        let request = self.request(Method::POST, &format!("/jobs/{job}/cancel")).body(&[0; 0][..]);
        _ = request.map(|request| {
            self.agent.run(self.agent.configure_request(request).timeout_global(Some(CANCEL_PATIENCE)).build())
        });
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> http::request::Builder {
        let request = http::Request::builder().method(method).uri(format!("{}{ROOT}{path}", self.url));
        request.header(http::header::AUTHORIZATION, format!("Bearer {}", self.token))
    }

    pub(crate) fn send(
        &self,
        request: http::request::Builder,
        body: impl AsSendBody,
    ) -> Result<Response<Body>, Refusal> {
        self.send_within(request, body, None)
    }

    /// Fails if the server is silent for longer than `silence`.
    pub(crate) fn send_within(
        &self,
        request: http::request::Builder,
        body: impl AsSendBody,
        silence: Option<Duration>,
    ) -> Result<Response<Body>, Refusal> {
        let run = |request| self.agent.run(self.agent.configure_request(request).timeout_per_read(silence).build());
        let sent = request.body(body).map_err(ureq::Error::from).and_then(run);
        let mut response = sent.map_err(|error| self.unreachable(&error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let problem = self.read::<Problem>(&mut response).map(|problem| problem.detail);
        Err(Refusal::Status(
            status,
            problem.unwrap_or_else(|_| format!("{} answered {status}; is it a graphhost server?", self.url)),
        ))
    }

    pub(crate) fn unreachable(&self, error: &dyn std::fmt::Display) -> Refusal {
        Refusal::Unreachable(format!("the connection to {} failed: {error}", self.url))
    }

    fn read<T: DeserializeOwned>(&self, response: &mut Response<Body>) -> Result<T, Refusal> {
        let bytes = response
            .body_mut()
            .with_config()
            .limit(LONGEST_JSON)
            .read_to_vec()
            .map_err(|error| self.unreachable(&error))?;
        serde_json::from_slice(&bytes).map_err(|error| {
            Refusal::Status(
                StatusCode::BAD_GATEWAY,
                format!("{} did not answer as a graphhost server does: {error}", self.url),
            )
        })
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Refusal> {
        self.read(&mut self.send(self.request(Method::GET, path), ())?)
    }

    /// Gives `None` for what the server lacks.
    pub(crate) fn find<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, Refusal> {
        match self.get(path) {
            Err(Refusal::Status(StatusCode::NOT_FOUND, _)) => Ok(None),
            other => other.map(Some),
        }
    }

    pub(crate) fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        content_type: &str,
        body: impl AsSendBody,
    ) -> Result<T, Refusal> {
        self.read(
            &mut self.send(self.request(Method::POST, path).header(http::header::CONTENT_TYPE, content_type), body)?,
        )
    }
}

pub(crate) fn with_query(path: &str, query: &impl Serialize) -> String {
    format!("{path}?{}", serde_html_form::to_string(query).expect("a query is flat"))
}
