//! `graphhost run --server`.

use graphhost_api::{self as api, Event, State, TOKEN_VARIABLE};
use graphhost_client::{Client, RemoteWatcher};
use graphhost_job::{Error, Job, Observer, Phase, Progress, Resources, Stats, Watcher};

use crate::display::{Display, say};
use crate::ending::ON_EARLY_EXIT;

/// An empty variable is none.
pub fn token() -> Option<String> {
    Some(std::env::var_os(TOKEN_VARIABLE)?.to_string_lossy().trim().to_owned()).filter(|token| !token.is_empty())
}

pub fn run(url: &str, job: &Job, resources: Resources, display: &Display) -> Result<Stats, Error> {
    let token = token().ok_or_else(|| Error::Usage(format!("--server needs a token; put it in {TOKEN_VARIABLE}")))?;
    let client = Client::new(url, &token)?;
    client.run(job, resources, &Follower { client: &client, display })
}

struct Follower<'a> {
    client: &'a Client,
    display: &'a Display,
}

impl RemoteWatcher for Follower<'_> {
    fn uploading(&self, bytes: Option<u64>) {
        self.display.transfer("Uploading", bytes);
    }

    fn submitted(&self, job: &str) {
        let (client, job) = (self.client.clone(), job.to_owned());
        ON_EARLY_EXIT.get_or_init(|| Box::new(move || client.abandon(&job)));
    }

    fn event(&self, event: Event) {
        let display = self.display;
        match event {
            Event::State(standing) if standing.state == State::Queued => {
                display.begin(None, "Waiting in the queue, {elapsed}")
            }
            Event::State(_) => display.begin(None, "Opening the graph, {elapsed}"),
            Event::Loaded(graph) => display.describe(&graph),
            Event::Phase { phase: api::Phase::Building } => display.phase(Phase::Building),
            Event::Phase { phase: api::Phase::Computing } => display.phase(Phase::Computing),
            Event::Phase { phase: api::Phase::Writing } => display.phase(Phase::Writing { to_stream: false }),
            Event::Progress(api::Progress { superstep, active, messages, aggregators }) => {
                display.progress(&Progress { superstep, active, messages, aggregators });
            }
            Event::Log { text } => display.log(&text),
            Event::Trace { text } => say(&text),
            Event::Resumed { superstep } => display.resumed(superstep),
            Event::Warning { text } => display.warn(&text),
        }
    }
}

impl Watcher for Follower<'_> {
    fn phase(&self, phase: Phase) {
        self.display.phase(phase);
    }

    fn read(&self, bytes: u64) {
        self.display.read(bytes);
    }
}

impl Observer for Follower<'_> {
    fn warn(&self, text: &str) {
        self.display.warn(text);
    }
}
