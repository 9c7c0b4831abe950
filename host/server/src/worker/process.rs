//! The life of a worker.

use std::fs::File;
use std::io::{self, Write};
use std::sync::mpsc;
use std::{process, thread};

use graphhost_api::{Event, Loaded};
use graphhost_formats::Summary;
use graphhost_graph::Graph;
use graphhost_job::{Observer, Phase, Progress, Visit, Watcher};

use super::confine::confine;
use super::tasks::Tasks;
use super::{Message, Order};
use crate::store::WORKERS_LOCK;

/// Does what the server that started this process orders, and ends the process when that server has gone.
pub fn work() -> io::Result<()> {
    confine();
    let lock = File::open(WORKERS_LOCK)?;
    lock.lock_shared()?;
    let (sender, orders) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| _ = sender.send(line));
        process::exit(0)
    })?;
    let mut tasks = Tasks::default();
    for line in orders {
        let order: Order = serde_json::from_str(&line)?;
        drop(line);
        tell(&Message::Done(tasks.perform(order)));
    }
    Ok(())
}

/// If this fails the server has gone, which the other thread is about to see.
fn tell(message: &Message) {
    let mut line = serde_json::to_vec(message).expect("a message is plain data");
    line.push(b'\n');
    _ = io::stdout().write_all(&line);
}

/// Passes a job's news to the server.
pub struct Reporter;

impl Observer for Reporter {
    fn progress(&self, progress: &Progress) {
        tell(&Message::Event(Event::Progress(progress.into())));
    }

    fn log(&self, text: &str) {
        tell(&Message::Event(Event::Log { text: text.into() }));
    }

    fn trace(&self, visit: &Visit) {
        tell(&Message::Event(Event::Trace { text: visit.to_string() }));
    }

    fn resumed(&self, superstep: u64) {
        tell(&Message::Event(Event::Resumed { superstep }));
    }

    fn warn(&self, text: &str) {
        tell(&Message::Event(Event::Warning { text: text.into() }));
    }
}

impl Watcher for Reporter {
    fn phase(&self, phase: Phase) {
        let phase = match phase {
            Phase::Reading { .. } => return,
            Phase::Building => graphhost_api::Phase::Building,
            Phase::Computing => graphhost_api::Phase::Computing,
            Phase::Writing { .. } => graphhost_api::Phase::Writing,
        };
        tell(&Message::Event(Event::Phase { phase }));
    }

    fn loaded(&self, graph: &Graph, summary: &Summary) {
        tell(&Message::Event(Event::Loaded(Loaded::of(graph, summary))));
    }
}
