//! Saving a job between supersteps, and going on from there.

mod file;
mod folder;
mod identity;

use std::cell::OnceCell;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use graphhost_engine::{Engine, Error, Setup};
use serde::{Deserialize, Serialize};

use self::file::{Header, Sealed, Unusable};
pub use self::folder::CheckpointFolder;
use self::identity::Identity;
use crate::Observer;

/// With no frequency given, a job computes this long between checkpoints, or so many times as long as the last took.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
const INTERVAL_PER_COST: u32 = 20;

/// Where and when to save a job.
#[derive(Clone, Debug, Default)]
pub struct Checkpoints {
    /// The folder, which is made if it is missing.
    pub folder: PathBuf,
    /// Save after every so many supersteps. The default is as often as costs a twentieth of the time.
    pub every: Option<NonZeroU64>,
    /// Without `every`, the shortest time between two. The default is a second.
    pub interval: Option<Duration>,
    /// Go on from the folder's newest checkpoint, if it has one.
    pub resume: bool,
    /// Leave the checkpoints there when the job is done.
    pub keep: bool,
}

impl Checkpoints {
    fn interval(&self) -> Duration {
        self.interval.unwrap_or(SHORTEST_INTERVAL)
    }
}

/// What one run's checkpoints took.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct CheckpointStats {
    /// How many were written.
    #[serde(rename = "checkpoints")]
    pub written: u64,
    /// Their sizes together.
    #[serde(rename = "checkpoint_bytes")]
    pub bytes: u64,
    /// The time spent on writing them.
    #[serde(rename = "checkpoint_seconds")]
    pub seconds: f64,
    /// How many could not be written.
    #[serde(rename = "checkpoint_failures")]
    pub failures: u64,
    /// The supersteps that had run before the checkpoint that this run went on from.
    pub resumed_from: Option<u64>,
    /// The superstep of the newest that is known to be whole.
    #[serde(skip)]
    pub newest: Option<u64>,
}

/// Looks after the checkpoints of one run.
pub(crate) struct Keeper<'a> {
    folder: &'a CheckpointFolder,
    observer: &'a dyn Observer,
    component: u128,
    setup: Setup,
    /// It takes a pass over the graph, which a job that ends before its first checkpoint is spared.
    identity: OnceCell<Identity>,
    due: Instant,
    is_failing: bool,
    pub stats: CheckpointStats,
}

impl<'a> Keeper<'a> {
    pub fn new(folder: &'a CheckpointFolder, component: u128, setup: Setup, observer: &'a dyn Observer) -> Self {
        let (identity, is_failing, stats) = Default::default();
        let due = Instant::now() + folder.settings.interval();
        Self { folder, observer, component, setup, identity, due, is_failing, stats }
    }

    fn identity(&self) -> Identity {
        *self.identity.get_or_init(|| Identity::of(self.component, &self.setup))
    }

    /// Loads the newest checkpoint that is whole into a fresh engine.
    pub fn resume(&mut self, engine: &mut Engine) -> Result<(), Error> {
        for (_, path) in self.folder.found.iter().rev() {
            let refused = |why: String| Error::Usage(format!("cannot resume from {}: {why}", path.display()));
            let mut sealed = match Sealed::open(path) {
                Ok(sealed) => sealed,
                Err(Unusable::Torn) => {
                    self.observer.warn(&format!("{} is damaged, and was passed over", path.display()));
                    continue;
                }
                Err(other) => return Err(refused(other.to_string())),
            };
            self.admit(&sealed.header).map_err(refused)?;
            engine.load(&mut sealed.body).map_err(|error| match error {
                Error::Stopped(_) => error,
                _ => refused(error.to_string()),
            })?;
            let superstep = engine.superstep();
            (self.stats.newest, self.stats.resumed_from) = (Some(superstep), Some(superstep));
            self.due = Instant::now() + self.folder.settings.interval();
            self.observer.resumed(superstep);
            break;
        }
        Ok(())
    }

    fn admit(&self, &Header { superstep, identity }: &Header) -> Result<(), String> {
        if let Some(other) = self.identity().difference(&identity) {
            return Err(format!("it was saved with {other}; repeat that job, or name another --checkpoint folder"));
        }
        match self.setup.options.limits.stop_after {
            Some(last) if last < superstep => Err(format!("it is {superstep} supersteps in, past --stop-after {last}")),
            _ => Ok(()),
        }
    }

    /// A checkpoint that cannot be written is no reason to lose the job, which goes on.
    pub fn save_if_due(&mut self, engine: &Engine) {
        let (superstep, started) = (engine.superstep(), Instant::now());
        let is_due = self.folder.settings.every.map_or(started >= self.due, |every| superstep % every == 0);
        if !is_due && self.setup.options.limits.stop_after != Some(superstep) {
            return;
        }
        let header = Header { superstep, identity: self.identity() };
        let saved =
            self.folder.add(superstep, self.stats.newest, |out| file::write(out, &header, |body| engine.save(body)));
        let was_failing = std::mem::replace(&mut self.is_failing, saved.is_err());
        match saved {
            Ok(bytes) => {
                self.stats.newest = Some(superstep);
                self.stats.written += 1;
                self.stats.bytes += bytes;
            }
            Err(error) => {
                self.stats.failures += 1;
                if !was_failing {
                    let folder = self.folder.settings.folder.display();
                    self.observer.warn(&format!("cannot write a checkpoint in {folder}: {error}"));
                }
            }
        }
        let cost = started.elapsed();
        self.stats.seconds += cost.as_secs_f64();
        self.due = Instant::now() + self.folder.settings.interval().max(cost * INTERVAL_PER_COST);
    }
}
