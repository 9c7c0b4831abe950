//! A Web Worker that runs jobs on the engine, or lays out a drawing. The page ends it to stop either.

#![cfg(target_arch = "wasm32")]

mod generate;
mod guest;
mod layout;
mod record;
mod session;

use std::cell::RefCell;

use graphhost_answer::Error;
use graphhost_api::Event;
use js_sys::{Array, Uint8Array};
use playground_protocol::{Reply, Request};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, File, FileReaderSync};

use self::layout::Layout;
use self::session::Session;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
    static LAYOUT: RefCell<Layout> = RefCell::default();
}

/// A name and its bytes.
type Attachment = (String, Vec<u8>);

/// Where the replies to one request go.
#[derive(Clone, Copy)]
struct Line(u32);

impl Line {
    fn post(self, reply: &Reply, bytes: &[u8]) {
        let bytes = Uint8Array::from(bytes).buffer();
        let message = Array::of4(&self.0.into(), &json(reply).into(), &bytes, &matches!(reply, Reply::Event(_)).into());
        let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
        scope.post_message_with_transfer(&message, &Array::of1(&bytes)).expect_throw("the message can be sent");
    }

    fn tell(self, event: Event) {
        self.post(&Reply::Event(event), &[]);
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect_throw("it is plain data")
}

fn seconds() -> f64 {
    js_sys::Date::now() / 1e3
}

/// Answers one message from the page.
#[wasm_bindgen]
pub fn answer(number: u32, request: &str, blobs: Vec<Blob>) {
    let (line, request) = (Line(number), serde_json::from_str(request).expect_throw("the page is of the same build"));
    let mut bytes = Vec::new();
    match blobs.iter().map(read).collect::<Result<_, _>>().and_then(|files| dispatch(request, files, line, &mut bytes))
    {
        Ok(answer) => line.post(&Reply::Done(answer), &bytes),
        Err(error) => line.post(&Reply::Failed(error.to_string()), &[]),
    }
}

fn read(blob: &Blob) -> Result<Attachment, Error> {
    let name = blob.dyn_ref::<File>().map(File::name).unwrap_or_default();
    let bytes = FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(blob));
    let bytes =
        bytes.map_err(|_| Error::Usage(format!("{name}: cannot be read; if it has changed, choose it again")))?;
    Ok((name, Uint8Array::new(&bytes).to_vec()))
}

fn dispatch(request: Request, mut files: Vec<Attachment>, line: Line, out: &mut Vec<u8>) -> Result<String, Error> {
    let only = &if matches!(request, Request::Open(..)) { Vec::new() } else { files.pop().unwrap_or_default().1 };
    SESSION.with_borrow_mut(|session| {
        Ok(match request {
            Request::Describe(name) => json(&*guest::Program::compile(&name, only)?.manifest),
            Request::Open(edges, flags) => json(&session.open(files, edges, &flags)?),
            Request::Preview => json(&session.preview()),
            Request::Run(request) => json(&session.run(&request, only, line)?),
            Request::Record(request) => json(&session.record(&request, only, line)?),
            Request::Frame(superstep) => json(&session.frame(superstep)),
            Request::Result(query) => json(&session.result(query, out)?),
            Request::Subgraph(query, with_result) => json(&session.subgraph(query, with_result, line, out)?),
            Request::Generate(recipe) => json(&generate::write(recipe, out)?),
            Request::Stage(pinned) => LAYOUT.with_borrow_mut(|layout| layout.stage(only, pinned, out))?,
            Request::Advance => json(&LAYOUT.with_borrow_mut(|layout| layout.advance(out))),
        })
    })
}
