//! Who runs next. Every task has its memory set aside before it starts, so none can take another's.
//!
//! Ordinary places go to the token that has the fewest, and to its oldest task. One *express* place, with memory of
//! its own, goes to the newest small task that would otherwise wait. A task that is still there after [`QUANTUM`] gives
//! it up to the next, and waits for an ordinary place. So a short task never waits for a long one to end.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use graphhost_graph::lock;
use tokio::sync::watch;
use tokio::time::sleep;

const QUANTUM: Duration = Duration::from_secs(1);
const LOOK_EVERY: Duration = Duration::from_millis(25);

#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    pub jobs: usize,
    pub uploads: usize,
    /// Of the ordinary places together, and so the most for one task.
    pub memory: usize,
    pub express_memory: usize,
}

/// Somebody is waiting on the line for an upload, so those have places of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Job,
    Upload,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: Kind,
    pub owner: Arc<str>,
    pub memory: usize,
    /// The ordinary places of this kind that the owner may hold.
    pub most_places: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Waiting,
    Express,
    Ordinary,
}

struct Entry {
    claim: Claim,
    place: watch::Sender<Place>,
    has_been_express: bool,
}

impl Entry {
    fn is(&self, place: Place) -> bool {
        *self.place.borrow() == place
    }
}

struct Queue {
    capacity: Capacity,
    /// Oldest first.
    entries: BTreeMap<u64, Entry>,
    issued: u64,
    starts_jobs: bool,
}

pub struct Scheduler(Mutex<Queue>);

/// A task's turn, which ends when this is dropped.
pub struct Ticket {
    scheduler: Arc<Scheduler>,
    number: u64,
    place: watch::Receiver<Place>,
}

impl Scheduler {
    pub fn new(capacity: Capacity) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Queue { capacity, entries: BTreeMap::new(), issued: 0, starts_jobs: true })))
    }

    pub fn join(self: &Arc<Self>, mut claim: Claim) -> Ticket {
        let mut queue = lock(&self.0);
        claim.memory = claim.memory.min(queue.capacity.memory);
        let ((sender, place), number) = (watch::channel(Place::Waiting), queue.issued);
        queue.issued += 1;
        queue.entries.insert(number, Entry { claim, place: sender, has_been_express: false });
        queue.dispatch();
        Ticket { scheduler: self.clone(), number, place }
    }

    pub fn start_no_more_jobs(&self) {
        lock(&self.0).starts_jobs = false;
    }

    /// The memory that running tasks have set aside.
    pub fn reserved(&self) -> usize {
        lock(&self.0).entries.values().filter(|entry| !entry.is(Place::Waiting)).map(|entry| entry.claim.memory).sum()
    }
}

impl Queue {
    fn dispatch(&mut self) {
        for kind in [Kind::Upload, Kind::Job] {
            while let Some(entry) = self.next_ordinary(kind) {
                entry.place.send_replace(Place::Ordinary);
            }
        }
        let is_free = !self.entries.values().any(|entry| entry.is(Place::Express));
        if let Some(entry) = self.next_express().filter(|_| is_free).and_then(|number| self.entries.get_mut(&number)) {
            entry.has_been_express = true;
            entry.place.send_replace(Place::Express);
        }
    }

    /// If the task whose turn it is does not fit, none passes it: a large one would wait for ever.
    fn next_ordinary(&self, kind: Kind) -> Option<&Entry> {
        let (mut held, mut free) = (HashMap::<&str, usize>::new(), self.capacity.memory);
        for Entry { claim, .. } in self.entries.values().filter(|entry| entry.is(Place::Ordinary)) {
            free -= claim.memory;
            *held.entry(&claim.owner).or_default() += usize::from(claim.kind == kind);
        }
        let places = if kind == Kind::Job { self.capacity.jobs } else { self.capacity.uploads };
        if held.values().sum::<usize>() >= places || !self.starts(kind) {
            return None;
        }
        let held_by = |entry: &Entry| held.get(&*entry.claim.owner).copied().unwrap_or(0);
        let wanting = self.entries.values().filter(|entry| entry.claim.kind == kind && !entry.is(Place::Ordinary));
        let next = wanting.filter(|entry| held_by(entry) < entry.claim.most_places).min_by_key(|entry| held_by(entry));
        next.filter(|entry| entry.claim.memory <= free)
    }

    fn next_express(&self) -> Option<u64> {
        let is_fit = |entry: &Entry| {
            let is_small = entry.claim.memory <= self.capacity.express_memory;
            is_small && !entry.has_been_express && self.starts(entry.claim.kind) && entry.is(Place::Waiting)
        };
        self.entries.iter().rev().find(|(_, entry)| is_fit(entry)).map(|(&number, _)| number)
    }

    fn starts(&self, kind: Kind) -> bool {
        self.starts_jobs || kind == Kind::Upload
    }
}

impl Ticket {
    /// Waits until the task may run.
    pub async fn admitted(&mut self) {
        _ = self.place.wait_for(|&place| place != Place::Waiting).await;
    }

    /// Waits until the task must stop and [`step_back`](Self::step_back), which may be never.
    pub async fn displaced(&self) {
        sleep(QUANTUM).await;
        while *self.place.borrow() == Place::Express {
            if lock(&self.scheduler.0).next_express().is_some() {
                return;
            }
            sleep(LOOK_EVERY).await;
        }
        std::future::pending().await
    }

    /// Gives up the express place, and keeps the task's turn for an ordinary one.
    pub fn step_back(&self) {
        let mut queue = lock(&self.scheduler.0);
        if let Some(entry) = queue.entries.get(&self.number).filter(|entry| entry.is(Place::Express)) {
            entry.place.send_replace(Place::Waiting);
        }
        queue.dispatch();
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut queue = lock(&self.scheduler.0);
        queue.entries.remove(&self.number);
        queue.dispatch();
    }
}

#[cfg(test)]
mod tests {
    use super::Place::*;
    use super::*;

    fn scheduler() -> Arc<Scheduler> {
        Scheduler::new(Capacity { jobs: 2, uploads: 1, memory: 100, express_memory: 10 })
    }

    fn job(owner: &str, memory: usize) -> Claim {
        Claim { kind: Kind::Job, owner: owner.into(), memory, most_places: usize::MAX }
    }

    fn places<const N: usize>(tickets: [&Ticket; N]) -> [Place; N] {
        tickets.map(|ticket| *ticket.place.borrow())
    }

    #[test]
    fn a_large_job_waits_for_memory_and_only_small_ones_pass_it() {
        let scheduler = scheduler();
        let [first, large, middling, small] = [60, 90, 20, 10].map(|memory| scheduler.join(job("a", memory)));
        assert_eq!(places([&first, &large, &middling, &small]), [Ordinary, Waiting, Waiting, Express]);
        drop(first);
        assert_eq!(places([&large, &middling, &small]), [Ordinary, Waiting, Express]);
        drop(large);
        assert_eq!(places([&middling, &small]), [Ordinary, Ordinary]);
        assert_eq!(scheduler.reserved(), 30);
    }

    #[test]
    fn a_free_place_goes_to_the_token_with_the_fewest() {
        let scheduler = scheduler();
        let [one, _two, three, other] = ["a", "a", "a", "b"].map(|owner| scheduler.join(job(owner, 20)));
        drop(one);
        assert_eq!(places([&three, &other]), [Waiting, Ordinary]);
    }

    #[test]
    fn a_token_holds_no_more_places_than_its_quota() {
        let scheduler = scheduler();
        let [one, two] = [(); 2].map(|()| scheduler.join(Claim { most_places: 1, ..job("a", 20) }));
        let other = scheduler.join(job("b", 20));
        assert_eq!(places([&one, &two, &other]), [Ordinary, Waiting, Ordinary]);
    }

    #[test]
    fn the_express_place_goes_to_the_newest_and_to_each_task_once() {
        let scheduler = scheduler();
        let [long, _longer, slow, older, newer] = [(); 5].map(|()| scheduler.join(job("a", 5)));
        slow.step_back();
        assert_eq!(places([&slow, &older, &newer]), [Waiting, Waiting, Express]);
        drop((newer, older));
        assert_eq!(places([&slow]), [Waiting]);
        drop(long);
        assert_eq!(places([&slow]), [Ordinary]);
    }

    #[test]
    fn uploads_go_on_beside_jobs_and_while_the_server_drains() {
        let scheduler = scheduler();
        let running = [(); 2].map(|()| scheduler.join(job("a", 20)));
        scheduler.start_no_more_jobs();
        let [queued, upload] = [Kind::Job, Kind::Upload].map(|kind| scheduler.join(Claim { kind, ..job("a", 5) }));
        drop(running);
        assert_eq!(places([&queued, &upload]), [Waiting, Ordinary]);
    }
}
