//! Requests, to the server's API and for the site's own files. Only `XMLHttpRequest` tells how an upload is going.

use futures_channel::mpsc;
use futures_util::StreamExt;
use graphhost_api::{Event, Problem};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, File, FormData, ProgressEvent, XmlHttpRequest, XmlHttpRequestResponseType};

use crate::browser::{self, Result, message, parse};

pub enum Body<'a> {
    None,
    Text(&'a str),
    File(&'a Blob),
    Form(&'a FormData),
}

enum News {
    Sent(f64),
    Received,
    Ended,
}

/// Dropping it ends the request.
struct Exchange {
    request: XmlHttpRequest,
    news: mpsc::UnboundedReceiver<News>,
    _listeners: [Closure<dyn Fn(ProgressEvent)>; 3],
}

impl Exchange {
    fn start(
        method: &str,
        url: &str,
        token: Option<&str>,
        body: Body,
        kind: XmlHttpRequestResponseType,
    ) -> std::result::Result<Self, JsValue> {
        let (request, (sender, news)) = (XmlHttpRequest::new()?, mpsc::unbounded());
        request.open(method, url)?;
        token.iter().try_for_each(|token| request.set_request_header("Authorization", &format!("Bearer {token}")))?;
        request.set_response_type(kind);
        let kinds: [fn(ProgressEvent) -> News; 3] =
            [|sent| News::Sent(sent.loaded() / sent.total()), |_| News::Received, |_| News::Ended];
        let _listeners = kinds.map(|news| {
            let sender = sender.clone();
            Closure::new(move |event| _ = sender.unbounded_send(news(event)))
        });
        let [sent, received, ended] = _listeners.each_ref().map(|listener| Some(listener.as_ref().unchecked_ref()));
        request.upload()?.set_onprogress(sent);
        request.set_onprogress(received);
        request.set_onloadend(ended);
        match body {
            Body::None => request.send(),
            Body::Text(text) => request.send_with_opt_str(Some(text)),
            Body::File(file) => request.send_with_opt_blob(Some(file)),
            Body::Form(form) => request.send_with_opt_form_data(Some(form)),
        }?;
        Ok(Self { request, news, _listeners })
    }

    async fn finish(mut self, sent: impl Fn(f64)) -> Result<Answer> {
        while let Some(news @ (News::Sent(_) | News::Received)) = self.news.next().await {
            if let News::Sent(share) = news {
                sent(share);
            }
        }
        let buffer = self.request.response().map_err(message)?;
        let total =
            self.request.get_response_header("X-Total-Count").ok().flatten().and_then(|count| count.parse().ok());
        match self.request.status().map_err(message)? {
            200..300 => Ok(Answer { buffer, total: total.unwrap_or(0) }),
            0 => Err("the server cannot be reached".into()),
            status => Err(parse::<Problem>(browser::bytes(&buffer))
                .map_or(format!("the server answered {status}"), |problem| problem.detail)),
        }
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        self.request.set_onprogress(None);
        self.request.set_onloadend(None);
        _ = self.request.upload().map(|upload| upload.set_onprogress(None));
        _ = self.request.abort();
    }
}

pub struct Answer {
    pub buffer: JsValue,
    /// The rows on all pages.
    pub total: usize,
}

impl Answer {
    pub fn parsed<T: DeserializeOwned>(&self) -> Result<T> {
        parse(browser::bytes(&self.buffer))
    }
}

/// One of the site's own files.
pub async fn fetch(path: &str) -> Result<File> {
    let exchange =
        Exchange::start("GET", path, None, Body::None, XmlHttpRequestResponseType::Arraybuffer).map_err(message)?;
    Ok(browser::file(path.rsplit('/').next().unwrap_or(path), &exchange.finish(drop).await?.buffer))
}

pub fn with_query(path: &str, query: &impl serde::Serialize) -> String {
    format!("{path}?{}", serde_html_form::to_string(query).expect_throw("a query is flat"))
}

/// The API of the server that the page came from.
#[derive(Clone, PartialEq)]
pub struct Server {
    pub token: String,
}

impl Server {
    fn start(&self, method: &str, path: &str, body: Body, kind: XmlHttpRequestResponseType) -> Result<Exchange> {
        Exchange::start(method, &format!(".{}/{path}", graphhost_api::ROOT), Some(&self.token), body, kind)
            .map_err(message)
    }

    pub async fn send(&self, method: &str, path: &str, body: Body<'_>, sent: impl Fn(f64)) -> Result<Answer> {
        self.start(method, path, body, XmlHttpRequestResponseType::Arraybuffer)?.finish(sent).await
    }

    pub async fn call(&self, method: &str, path: &str) -> Result<Answer> {
        self.send(method, path, Body::None, drop).await
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.call("GET", path).await?.parsed()
    }

    /// Returns when the stream of a job's events ends.
    pub async fn listen(&self, job: &str, hear: impl Fn(Event)) -> Result<()> {
        let (mut exchange, mut read) =
            (self.start("GET", &format!("jobs/{job}/events"), Body::None, XmlHttpRequestResponseType::Text)?, 0);
        while let Some(news) = exchange.news.next().await {
            let all: js_sys::JsString = exchange.request.response().map_err(message)?.unchecked_into();
            let end = (all.last_index_of("\n", all.length() as i32) + 1) as u32;
            let lines = String::from(all.slice(std::mem::replace(&mut read, end), end));
            lines.lines().filter_map(|line| parse(line.strip_prefix("data:")?).ok()).for_each(&hear);
            if matches!(news, News::Ended) {
                break;
            }
        }
        Ok(())
    }
}
