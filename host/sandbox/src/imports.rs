//! The WIT's `host` interface, and the data that it works on.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use graphhost_engine::{Error, MoreMessages, Reply, guest_text, log_line};
use graphhost_graph::Budget;
use wasmtime::StoreContextMut;
use wasmtime::component::{Linker, WasmList, WasmStr};

use crate::limits::{Deadline, Memory};
use graphhost_component::interface;

/// Takes a guest's log lines, which are not escaped.
pub type Log = Arc<dyn Fn(&str) + Send + Sync>;

/// What the host keeps for one instance.
pub(crate) struct Host {
    /// Always there, except while `emit` has it.
    pub reply: Option<Reply>,
    pub more: Option<MoreMessages>,
    pub memory: Memory,
    pub deadline: Deadline,
    pub budget: Budget,
    pub log: Log,
    /// Shared by a job's instances.
    pub logged_lines: Arc<AtomicUsize>,
}

type Context<'a> = StoreContextMut<'a, Host>;

pub(crate) fn link(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    let mut host = linker.instance(&interface("host"))?;
    host.func_wrap("emit", emit)?;
    host.func_wrap("more-messages", more_messages)?;
    host.func_wrap("log", log)?;
    host.func_wrap("fail", fail)
}

fn emit(mut store: Context, (tag, data): (u32, WasmList<u8>)) -> wasmtime::Result<()> {
    // Taken out because the guest's memory, which the data is copied straight from, borrows the store.
    let mut reply = store.data_mut().reply.take().expect("`emit` puts the reply back");
    let within_limit = store.data().memory.check_reply(reply.bytes() + data.len());
    let emitted = within_limit.and_then(|()| reply.emit(tag, data.as_le_slice(&store)));
    store.data_mut().reply = Some(reply);
    Ok(emitted?)
}

fn more_messages(mut store: Context, (part,): (u32,)) -> wasmtime::Result<(Vec<u8>,)> {
    let Host { more, deadline, .. } = store.data_mut();
    let mut messages = Vec::new();
    if let Some(more) = more
        && more.read(part, &mut messages)?
    {
        deadline.allow(0, messages.len());
    }
    Ok((messages,))
}

fn log(store: Context, (text,): (WasmStr,)) -> wasmtime::Result<()> {
    let Host { log, logged_lines, reply, .. } = store.data();
    // A traced vertex runs twice, and should be heard once.
    if reply.as_ref().is_some_and(Reply::is_rehearsal) {
        return Ok(());
    }
    let text = text.to_str(&store)?;
    log_line(logged_lines.fetch_add(1, Relaxed), || guest_text(text.as_bytes())).inspect(|line| log(line));
    Ok(())
}

fn fail(store: Context, (message,): (WasmStr,)) -> wasmtime::Result<()> {
    Err(Error::Guest(format!("failed: {}", guest_text(message.to_str(&store)?.as_bytes()))).into())
}
