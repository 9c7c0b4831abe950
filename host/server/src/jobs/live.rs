//! What is known of a job while it waits and runs.

use std::time::{SystemTime, UNIX_EPOCH};

use graphhost_api::{Event, Progress, Standing, State};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::store::{Unfinished, now};

/// Of a job's log and trace together.
const MOST_TEXT_BYTES: usize = 8 << 20;
/// What an event takes besides its text.
const EVENT_BYTES: usize = 64;

pub struct Live {
    pub job: Unfinished,
    pub journal: watch::Sender<Journal>,
    pub cancelled: CancellationToken,
}

#[derive(Default)]
pub struct Journal {
    pub standing: Standing,
    pub started: Option<u64>,
    /// With their ids, which rise, also across a restart of the server.
    pub events: Vec<(u64, Event)>,
    /// Only the latest is kept, with the number of all so far.
    pub progress: Option<(u64, Progress)>,
    text_bytes: usize,
}

impl Journal {
    pub fn of_ended(events: Vec<(u64, Event)>, standing: Standing) -> Self {
        Self { events, standing, ..Self::default() }
    }

    pub fn hear(&mut self, event: Event) {
        match event {
            Event::Progress(progress) => {
                self.progress = Some((self.progress.as_ref().map_or(0, |(count, _)| count + 1), progress))
            }
            Event::Log { ref text } | Event::Trace { ref text } if self.text_bytes <= MOST_TEXT_BYTES => {
                self.text_bytes += text.len() + EVENT_BYTES;
                let cut = || Event::Warning {
                    text: format!("only the first {} MiB of the log and the trace are kept", MOST_TEXT_BYTES >> 20),
                };
                self.add(if self.text_bytes <= MOST_TEXT_BYTES { event } else { cut() });
            }
            Event::Log { .. } | Event::Trace { .. } => {}
            Event::Phase { .. } => {
                self.keep_progress();
                self.add(event);
            }
            _ => self.add(event),
        }
    }

    /// For a state that is not final.
    pub fn enter(&mut self, state: State) {
        self.keep_progress();
        self.standing.state = state;
        self.started = (state == State::Running).then(now);
        self.add(Event::State(self.standing.clone()));
    }

    /// Makes the latest progress an event, so that a later listener learns how far the job came.
    pub fn keep_progress(&mut self) {
        if let Some((_, progress)) = self.progress.take() {
            self.add(Event::Progress(progress));
        }
    }

    fn add(&mut self, event: Event) {
        let clock = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_micros() as u64);
        self.events.push((self.events.last().map_or(clock, |(last, _)| clock.max(last + 1)), event));
    }
}
