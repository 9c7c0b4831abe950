//! The page's end of a Web Worker, which starts when it is first asked something.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures_channel::mpsc;
use futures_util::StreamExt;
use graphhost_api::Event;
use js_sys::Array;
use playground_protocol::{Reply, Request};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{File, MessageEvent};

use crate::browser::{Result, json, message, parse};

#[wasm_bindgen]
extern "C" {
    /// From `start.js`.
    #[wasm_bindgen(catch, js_name = startWorker)]
    fn start_worker() -> std::result::Result<web_sys::Worker, JsValue>;
}

/// Cloning shares it.
#[derive(Clone, Default)]
pub struct Worker(Rc<Inner>);

#[derive(Default)]
struct Inner {
    running: RefCell<Option<Running>>,
    waiting: RefCell<HashMap<u32, mpsc::UnboundedSender<Array>>>,
    asked: Cell<u32>,
    /// The number of the last request that may take any time.
    last_long: Cell<Option<u32>>,
    /// The edition of the graph that it has open.
    opened: Cell<Option<u64>>,
}

struct Running {
    worker: web_sys::Worker,
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl Worker {
    /// Gives the answer and its buffer.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        request: Request,
        files: &[File],
        hear: impl Fn(Event),
    ) -> Result<(T, JsValue)> {
        let (number, (sender, mut replies)) = (self.0.asked.replace(self.0.asked.get() + 1), mpsc::unbounded());
        if matches!(request, Request::Describe(_) | Request::Run(_) | Request::Record(_) | Request::Generate(_)) {
            self.0.last_long.set(Some(number));
        }
        let posted = Array::of3(&number.into(), &json(&request).into(), &files.iter().collect::<Array>());
        self.started()?.post_message(&posted).map_err(message)?;
        self.0.waiting.borrow_mut().insert(number, sender);
        while let Some(parts) = replies.next().await {
            let Some(reply) = parts.get(1).as_string() else {
                self.end();
                return Err(format!(
                    "the browser's engine crashed, perhaps for want of memory: {}",
                    message(parts.get(2))
                ));
            };
            match parse(reply)? {
                Reply::Event(event) => hear(event),
                Reply::Done(answer) => return Ok((parse(answer)?, parts.get(2))),
                Reply::Failed(error) => return Err(error),
            }
        }
        Err("the work was stopped".into())
    }

    fn started(&self) -> Result<web_sys::Worker> {
        let mut running = self.0.running.borrow_mut();
        if let Some(running) = &*running {
            return Ok(running.worker.clone());
        }
        let (worker, inner) = (start_worker().map_err(message)?, Rc::downgrade(&self.0));
        let _listener = Closure::<dyn Fn(_)>::new(move |event: MessageEvent| {
            let (Some(inner), parts) = (inner.upgrade(), Array::from(&event.data())) else { return };
            let (number, mut waiting) = (parts.get(0).as_f64().unwrap_or_default() as u32, inner.waiting.borrow_mut());
            let is_last = parts.get(3).is_falsy();
            waiting.get(&number).inspect(|sender| _ = sender.unbounded_send(parts));
            if is_last {
                waiting.remove(&number);
            }
        });
        worker.set_onmessage(Some(_listener.as_ref().unchecked_ref()));
        Ok(running.insert(Running { worker, _listener }).worker.clone())
    }

    /// Whether it had this edition of the graph open, which it is taken to have from now on.
    pub fn note_opened(&self, edition: Option<u64>) -> bool {
        self.0.opened.replace(edition) == edition
    }

    /// Ends it if it is at work on something long. That is the only way to stop a guest.
    pub fn interrupt(&self) {
        if self.0.last_long.get().is_some_and(|number| self.0.waiting.borrow().contains_key(&number)) {
            self.end();
        }
    }

    fn end(&self) {
        if let Some(Running { worker, .. }) = self.0.running.take() {
            worker.set_onmessage(None);
            worker.terminate();
        }
        self.0.waiting.take();
        self.0.opened.take();
    }
}
