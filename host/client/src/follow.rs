//! Listening to a job until it ends, through a lost connection or a restart of the server.

use std::io::{BufRead, BufReader};
use std::thread;
use std::time::{Duration, Instant};

use graphhost_api::{Event, Standing};
use graphhost_job::Error;
use ureq::http::{Method, StatusCode};

use crate::call::Refusal;
use crate::{Client, RemoteWatcher};

const PATIENCE: Duration = Duration::from_secs(120);
const RETRY_EVERY: Duration = Duration::from_millis(250);
/// A server that is there says something every 15 seconds.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Place {
    last_id: String,
    lost_at: Option<Instant>,
}

impl Client {
    pub(crate) fn follow(&self, job: &str, watcher: &dyn RemoteWatcher) -> Result<Standing, Error> {
        let mut place = Place::default();
        loop {
            let why = match self.listen(job, &mut place, watcher) {
                Ok(standing) => return Ok(standing),
                Err(Refusal::Status(status, why))
                    if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS =>
                {
                    why
                }
                Err(Refusal::Unreachable(why)) => why,
                Err(refusal) => return Err(refusal.into()),
            };
            let lost_at = place.lost_at.get_or_insert_with(|| {
                watcher.warn(&format!("{why}; trying again for {} seconds", PATIENCE.as_secs()));
                Instant::now()
            });
            if lost_at.elapsed() > PATIENCE {
                return Err(Error::Failed(format!("{why}; the server still has the job, as {job}")));
            }
            thread::sleep(RETRY_EVERY);
        }
    }

    fn listen(&self, job: &str, place: &mut Place, watcher: &dyn RemoteWatcher) -> Result<Standing, Refusal> {
        let request = self.request(Method::GET, &format!("/jobs/{job}/events")).header("Last-Event-ID", &place.last_id);
        let (response, mut id) = (self.send_within(request, (), Some(LONGEST_SILENCE))?, None);
        place.lost_at = None;
        let (mut lines, mut line) = (BufReader::new(response.into_body().into_reader()), String::new());
        while lines.read_line(&mut line).map_err(|error| self.unreachable(&error))? > 0 && line.ends_with('\n') {
            if let Some(next) = line.strip_prefix("id:") {
                id = Some(next.trim().to_owned());
            } else if let Some(data) = line.strip_prefix("data:") {
                match serde_json::from_str(data) {
                    Ok(Event::State(standing)) if standing.state.is_final() => return Ok(standing),
                    Ok(event) => watcher.event(event),
                    // A later release may tell of more.
                    Err(_) => {}
                }
                id.take().into_iter().for_each(|id| place.last_id = id);
            }
            line.clear();
        }
        Err(self.unreachable(&"the server closed it"))
    }
}
