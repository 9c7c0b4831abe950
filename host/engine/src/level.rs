//! A job on one graph: the user's, or what a contraction has made of it.

mod barrier;
mod mutate;
mod save;
mod share;

use std::borrow::Cow;
use std::ops::Range;

use graphhost_contract::Manifest;
use graphhost_graph::{Budget, Buffer, Stop, View, prefetch};
use rayon::prelude::*;

use crate::Error;
use crate::aggregators::Totals;
use crate::compute::{Superstep, Task};
use crate::contraction::Lineage;
use crate::mail::{Bins, Delivery, District, Mail};
use crate::moment::{Census, Moment};
use crate::outbox::Outbox;
use crate::roster::Roster;
use crate::rows::Source;
use crate::schedule::{Schedule, flag};
use crate::setup::Job;
use crate::shard::Peers;
use crate::store::Store;
use crate::team::Team;
use crate::zone::{Cuts, even_starts};

/// A wide superstep has a run for about this many vertices' worth of work, as each costs a call.
const RUN_WORK: u64 = 128;
/// Bins cost a pass over all vertices, so they need at least this share of them to have run.
const BINNING_SHARE: u64 = 16;

pub(crate) struct Level {
    /// If the algorithm mutates, this has room for more vertices, and `store` has the lists that changed.
    pub view: View,
    pub census: Census,
    pub lineage: Lineage,
    pub roster: Roster,
    pub store: Store,
    pub schedule: Schedule,
    pub cuts: Cuts,
    /// Each shard's first vertex. The last shard also runs those that are added.
    shard_starts: Vec<usize>,
    post: Post,
    /// The number of messages that the last superstep sent, on all shards.
    pub on_their_way: u64,
    weight_sums: Option<Buffer<f64>>,
}

/// Messages and the means to deliver them, all made for one number of vertices.
struct Post {
    /// For the messages of one phase. Those for the others keep their memory while they are parked.
    mail: Mail,
    phase: u32,
    parked: Vec<Option<Mail>>,
    /// The first `filled` hold the last superstep's messages. The others keep their room for reuse.
    outboxes: Vec<Outbox>,
    filled: usize,
    bins: Option<Bins>,
    /// The rest of the last superstep's messages.
    binned: Vec<District>,
}

impl Post {
    fn new(job: &Job, view: &View, cuts: &Cuts) -> Result<Self, Stop> {
        let manifest = job.manifest();
        // Messages that cross to other shards, or may create their targets, are looked at again at the barrier.
        let can_bin = manifest.mutates.is_none() && job.shard.1 == 1;
        Ok(Self {
            mail: Mail::new(manifest.messages, view, &job.budget)?,
            phase: 0,
            parked: (0..=manifest.phases.len()).map(|_| None).collect(),
            outboxes: std::iter::repeat_with(|| Outbox::new(job)).take(cuts.len()).collect(),
            filled: 0,
            bins: if can_bin { Bins::new(cuts, view.forward.arc_count(), &job.budget)? } else { None },
            binned: Vec::new(),
        })
    }

    #[cold]
    fn switch_to(&mut self, phase: u32, job: &Job, view: &View) -> Result<(), Stop> {
        let new = || Mail::new(job.manifest().messages_of(phase).unwrap_or_default(), view, &job.budget);
        let mail = self.parked[phase as usize].take().map_or_else(new, Ok)?;
        self.parked[self.phase as usize] = Some(std::mem::replace(&mut self.mail, mail));
        self.phase = phase;
        Ok(())
    }
}

impl Level {
    /// The graph that the job begins on, with no vertex due yet.
    pub fn first(job: &Job) -> Result<Self, Stop> {
        Self::new(job, job.setup.view.clone(), Lineage::default(), Store::new(job)?)
    }

    pub fn new(job: &Job, view: View, lineage: Lineage, store: Store) -> Result<Self, Stop> {
        let (cuts, (shard, shards)) = (Cuts::new(&view.backward), job.shard);
        let shard_starts: Vec<_> = even_starts(&view.backward, shards).collect();
        let weights = view.forward.weights().filter(|_| job.manifest().reads.weight_sum);
        Ok(Self {
            census: Census::of(&view),
            roster: Roster::new(&job.setup, &job.budget),
            schedule: Schedule::new(view.vertex_count(), share(&shard_starts, shard, &view), &job.budget)?,
            post: Post::new(job, &view, &cuts)?,
            on_their_way: 0,
            weight_sums: weights.map(|weights| weight_sums(&view, weights, &job.budget)).transpose()?,
            view,
            lineage,
            store,
            cuts,
            shard_starts,
        })
    }

    /// Whether no vertex is awake or waiting, and no message is on its way.
    #[inline]
    pub fn is_idle(&mut self, peers: &mut Option<Peers>) -> Result<bool, Error> {
        Ok(self.on_their_way == 0 && !self.wake_waiting(false, peers)?)
    }

    /// Wakes the lowest bucket in which a vertex waits, unless some vertex is due or, as `is_busy` says, may be.
    /// Returns whether there is now work.
    #[inline]
    fn wake_waiting(&mut self, is_busy: bool, peers: &mut Option<Peers>) -> Result<bool, Error> {
        if let Some(peers) = peers {
            return self.wake_waiting_together(is_busy, peers);
        }
        while !is_busy && self.schedule.due.len() == 0 && self.schedule.is_any_waiting() {
            self.post.mail.wake_lowest(&mut self.schedule);
        }
        Ok(is_busy || self.schedule.due.len() > 0)
    }

    /// Delivers the messages, runs the vertices and folds what they added into `totals`. Returns how many ran.
    #[inline]
    pub fn run_superstep(
        &mut self,
        job: &Job,
        moment: &Moment,
        totals: &mut Totals,
        team: &mut Team,
        peers: &mut Option<Peers>,
    ) -> Result<u64, Error> {
        let Self { view, schedule, cuts, post, .. } = self;
        if post.phase != moment.phases[1] {
            post.switch_to(moment.phases[1], job, view)?;
        }
        post.mail.deliver(Delivery { outboxes: &mut post.outboxes[..post.filled], view, cuts, schedule })?;
        let is_busy = post.mail.is_pulling() || !post.binned.is_empty();
        self.wake_waiting(is_busy, peers)?;
        self.compute(job, moment, totals, team)?;
        self.barrier(job, moment.phases[0], totals, peers)
    }

    #[inline]
    fn compute(&mut self, job: &Job, moment: &Moment, totals: &Totals, team: &mut Team) -> Result<(), Error> {
        let traced = job.setup.options.trace.as_ref().and_then(|trace| match &trace.id {
            Some(id) => Some((Some(self.find(id)?), &*trace.tracer)),
            None => Some((None, &*trace.tracer)),
        });
        let Self { view, schedule, cuts, store, post: Post { mail, outboxes, filled, bins, binned, .. }, .. } = self;
        let work = work(job.manifest(), view, schedule.due.len(), if mail.combines() { 0 } else { self.on_their_way });
        let runs = match &*bins {
            Some(bins) if !binned.is_empty() => Some(Cow::Borrowed(&bins.districts)),
            _ if mail.is_pulling() => Some(Cow::Borrowed(&*cuts)),
            _ if cuts.is_wide(work) => {
                Some(Cow::Owned(cuts.coarsened((work / RUN_WORK).try_into().unwrap_or(usize::MAX))))
            }
            _ => None,
        };
        let sent = job.manifest().messages_of(moment.phases[0]).unwrap_or_default();
        let is_binning =
            sent.combine.is_none() && cuts.is_wide(work) && work * BINNING_SHARE >= view.vertex_count() as u64;
        let source = Source::new(job, view, &self.lineage, &self.roster, self.weight_sums.as_deref());
        let sends_to = bins.as_ref().filter(|_| is_binning);
        let superstep =
            &Superstep { job, moment, totals, source, mail, message_bytes: sent.bytes, bins: sends_to, traced };

        *filled = runs.as_ref().map_or(1, |runs| runs.len());
        let Some(runs) = runs else {
            schedule.due.list_all(&schedule.flags, flag::DUE);
            if job.shows_order {
                schedule.due.list.sort_unstable();
            }
            warm_up(&schedule.due.list, view, &store.states, store.layout.stride);
            let ((mut caller, scratch), (zone, part)) = (team.lead()?, store.whole(&mut schedule.flags));
            let outbox = &mut outboxes[0];
            return Task { superstep, caller: &mut caller, scratch, zone, part, outbox }
                .run_list(&mut schedule.due.list);
        };
        let mut districts = std::mem::take(binned).into_iter();
        let tasks = store.split(&mut schedule.flags, &runs, &view.forward).zip(outboxes).enumerate();
        team.share(tasks.map(move |task| (task, districts.next())), |caller, scratch, (task, district)| {
            let (run, ((zone, part), outbox)) = task;
            scratch.binner.start_run(run);
            Task { superstep, caller, scratch, zone, part, outbox }.run_zone(bins.as_ref().zip(district))
        })?;
        schedule.due.list.clear();
        *binned =
            bins.as_ref().map(|bins| bins.collect(team.scratches().map(|own| &mut own.binner))).unwrap_or_default();
        Ok(())
    }

    /// The vertex that has an id, or that has taken it in.
    fn find(&self, id: &str) -> Option<u32> {
        let mut vertex = [self.roster.find(id)?];
        self.lineage.follow(&mut vertex);
        Some(vertex[0])
    }
}

/// The vertices that a shard runs.
fn share(starts: &[usize], shard: usize, view: &View) -> Range<usize> {
    starts[shard]..starts.get(shard + 1).copied().unwrap_or(view.vertex_count())
}

/// Asks at once for what the first few vertices will need. Alone, they would wait for one cache miss after another.
#[inline]
fn warm_up(vertices: &[u32], view: &View, states: &[u8], state_bytes: usize) {
    let (offsets, targets, weights) = (view.forward.offsets(), view.forward.targets(), view.forward.weights());
    for &vertex in vertices.iter().take(16) {
        prefetch(states, vertex as usize * state_bytes);
        let first_arc = offsets[vertex as usize] as usize;
        prefetch(targets, first_arc);
        weights.inspect(|weights| prefetch(weights, first_arc));
    }
}

/// What running the due vertices will cost, counted in vertices.
#[inline]
fn work(manifest: &Manifest, view: &View, due: usize, uncombined: u64) -> u64 {
    const ARCS_PER_VERTEX: u64 = 4;
    let mut arcs = uncombined;
    if manifest.reads.neighbours && manifest.reads.first.is_none() {
        arcs += due as u64 * (view.forward.arc_count() / view.vertex_count().max(1)) as u64;
    }
    due as u64 + arcs / ARCS_PER_VERTEX
}

fn weight_sums(view: &View, weights: &[f64], budget: &Budget) -> Result<Buffer<f64>, Stop> {
    let mut sums = Buffer::zeroed(view.vertex_count(), budget)?;
    let total = |(vertex, sum): (usize, &mut f64)| {
        *sum = weights[view.forward.arcs(vertex as u32)].iter().fold(0.0, |a, b| a + b)
    };
    sums.par_iter_mut().enumerate().with_min_len(256).for_each(total);
    Ok(sums)
}
