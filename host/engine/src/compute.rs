//! Runs a superstep's vertices, block by block.

use std::sync::Arc;

use graphhost_contract::{Entry, tag, vote};

use crate::aggregators::Totals;
use crate::letters::Rows;
use crate::mail::{Binner, Bins, District, Inboxes, Mail, Sorted};
use crate::moment::Moment;
use crate::outbox::Outbox;
use crate::rows::{Columns, GraphColumns, Source};
use crate::schedule::{self, flag};
use crate::setup::Job;
use crate::store::Part;
use crate::team::Caller;
use crate::zone::Zone;
use crate::{Error, Reply, Tracer, records};

/// The buffers that one instance's blocks are made in.
#[derive(Default)]
pub(crate) struct Scratch {
    pub candidates: Vec<u32>,
    pub states: Vec<u8>,
    pub graph_columns: GraphColumns,
    pub binner: Binner,
    inboxes: Inboxes,
    sorted: Option<Arc<Sorted>>,
}

/// What all blocks of a superstep share.
pub(crate) struct Superstep<'a> {
    pub job: &'a Job,
    pub moment: &'a Moment,
    pub totals: &'a Totals,
    pub source: Source<'a>,
    pub mail: &'a Mail,
    /// Of those that are sent now, unless they are framed.
    pub message_bytes: Option<usize>,
    /// Where single messages go, unless they stay in their outboxes.
    pub bins: Option<&'a Bins>,
    /// With no vertex, all are traced.
    pub traced: Option<(Option<u32>, &'a dyn Tracer)>,
}

/// One instance at work on one zone, whose values are states.
pub(crate) struct Task<'a, 'guest> {
    pub superstep: &'a Superstep<'a>,
    pub caller: &'a mut Caller<'guest>,
    pub scratch: &'a mut Scratch,
    pub zone: Zone<'a>,
    pub part: Part<'a>,
    pub outbox: &'a mut Outbox,
}

impl Task<'_, '_> {
    /// Runs the zone's vertices that are due or turn out to have a message. `binned` is the zone's own district.
    pub fn run_zone(&mut self, binned: Option<(&Bins, District)>) -> Result<(), Error> {
        let Superstep { job, mail, .. } = self.superstep;
        if let Some((bins, district)) = binned {
            let mut sorted =
                self.scratch.sorted.take().and_then(Arc::into_inner).unwrap_or_else(|| Sorted::new(&job.budget));
            bins.sort(district, job.message_bytes(self.superstep.moment.phases[1]), &mut self.zone, &mut sorted)?;
            self.scratch.inboxes.sorted = Some(Arc::new(sorted));
        }
        let (mask, wanted) = if mail.is_pulling() { (flag::FINISHED, 0) } else { (flag::DUE, flag::DUE) };
        let mut candidates = std::mem::take(&mut self.scratch.candidates);
        schedule::list(self.zone.flags, self.zone.first.0, mask, wanted, &mut candidates);
        self.run(&candidates, None)?;
        self.scratch.candidates = candidates;
        self.scratch.sorted = self.scratch.inboxes.sorted.take();
        Ok(())
    }

    /// Runs the vertices in `due`, and leaves there those that stay awake.
    #[inline]
    pub fn run_list(&mut self, due: &mut Vec<u32>) -> Result<(), Error> {
        let mut awake = std::mem::take(&mut self.scratch.candidates);
        awake.clear();
        self.run(due, Some(&mut awake))?;
        self.scratch.candidates = std::mem::replace(due, awake);
        Ok(())
    }

    /// Without `awake`, the candidates ascend and those that stay awake are only counted.
    fn run(&mut self, mut candidates: &[u32], mut awake: Option<&mut Vec<u32>>) -> Result<(), Error> {
        let Superstep { job, source, mail, traced, .. } = self.superstep;
        self.outbox.reset(job.manifest());
        if let Some((only, tracer)) = *traced {
            let mut watched = candidates.iter().filter(|&&vertex| only.is_none_or(|only| only == vertex));
            watched.try_for_each(|&vertex| self.rehearse(vertex, tracer))?;
        }
        while !candidates.is_empty() {
            let most = &candidates[..candidates.len().min(job.block_rows)];
            let mut fitting;
            (fitting, candidates) = candidates.split_at(source.fitting(most, self.part.held()));
            while !fitting.is_empty() {
                job.budget.check()?;
                fitting = &fitting[mail.collect(fitting, source.view, &self.zone, &mut self.scratch.inboxes)..];
                if !self.scratch.inboxes.ids.is_empty() {
                    self.run_block(awake.as_deref_mut())?;
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn rehearse(&mut self, vertex: u32, tracer: &dyn Tracer) -> Result<(), Error> {
        let Superstep { source, mail, .. } = self.superstep;
        mail.collect(&[vertex], source.view, &self.zone, &mut self.scratch.inboxes);
        if self.scratch.inboxes.ids.is_empty() {
            return Ok(());
        }
        self.caller.reply.set_rehearsal(true);
        let called = self.call(true, Some(tracer));
        self.caller.reply.set_rehearsal(false);
        called
    }

    /// Calls `compute` on the vertices whose inboxes have been collected.
    #[inline]
    fn call(&mut self, is_run: bool, tracer: Option<&dyn Tracer>) -> Result<(), Error> {
        let Self { superstep: Superstep { job, moment, totals, source, .. }, caller, scratch, zone, part, .. } = self;
        let Scratch { states, inboxes: Inboxes { ids, messages, received, ends, more, .. }, graph_columns, .. } =
            scratch;
        let (held, stride) = (part.held(), part.layout.stride);
        let mut columns = Columns::new();
        columns.push_if_any(tag::IDS, ids);
        if is_run && !held.layout.is_framed {
            columns.push_if_any(tag::STATES, &zone.values[zone.first.index(ids[0]) * stride..][..ids.len() * stride]);
        } else {
            held.gather_states(zone.values, ids, states);
            columns.push_if_any(tag::STATES, states);
        }
        columns.push_if_any(tag::MESSAGES, messages);
        columns.push_if_any(tag::RECEIVED, received);
        columns.push_if_any(tag::MESSAGE_ENDS, ends);
        if more.is_some() {
            columns.push(tag::MORE_MESSAGES, &[]);
        }
        moment.add_to(&mut columns, totals, job.manifest(), false);
        graph_columns.add_to(&mut columns, source, held, Rows { ids, is_run });
        let block = moment.block(ids.len(), &columns);
        let called = caller.call(Entry::Compute, &block, more.take()).map(drop);
        tracer.inspect(|tracer| tracer.visit(&block, caller.reply, source.view, &|vertex| source.id(vertex)));
        called
    }

    #[inline]
    fn run_block(&mut self, awake: Option<&mut Vec<u32>>) -> Result<(), Error> {
        let ids = &self.scratch.inboxes.ids;
        // A run of consecutive vertices crosses without being gathered.
        let is_run = (awake.is_none() || ids.len() == 1) && (ids[ids.len() - 1] - ids[0]) as usize == ids.len() - 1;
        self.call(is_run, None)?;

        let Self {
            superstep,
            caller,
            scratch: Scratch { inboxes: Inboxes { ids, .. }, binner, .. },
            zone,
            part,
            outbox,
        } = self;
        let (reply, stride, first) = (&*caller.reply, part.layout.stride, zone.first.index(ids[0]));
        if part.layout.is_framed {
            part.take_frames(ids, reply)?;
        } else if is_run {
            let states = reply.exactly(tag::STATES, ids.len() * stride, "states")?;
            zone.values[first * stride..][..states.len()].copy_from_slice(states);
        } else {
            let states = reply.exactly(tag::STATES, ids.len() * stride, "states")?;
            records::scatter(zone.values, stride, zone.first.0, ids, states);
        }
        if part.layout.has_edge_values() {
            part.take_records(ids, &superstep.source.view.forward, reply)?;
        }
        let (votes, tally) = read_votes(reply, ids.len())?;
        if is_run {
            zone.flags[first..].iter_mut().zip(votes).for_each(|(flags, &vote)| set_flags(flags, vote));
        } else {
            ids.iter().zip(votes).for_each(|(&id, &vote)| set_flags(&mut zone.flags[zone.first.index(id)], vote));
        }
        match awake {
            Some(awake) if tally.awake > 0 => {
                awake.extend(ids.iter().zip(votes).filter(|&(_, &vote)| vote == vote::STAY_AWAKE).map(|(id, _)| id));
            }
            _ => outbox.awake += tally.awake,
        }
        outbox.any_finished |= tally.any_finished;
        outbox.ran += ids.len();
        outbox.add(reply, Rows { ids, is_run }, superstep, binner)
    }
}

struct Tally {
    awake: usize,
    any_finished: bool,
}

#[inline]
fn read_votes(reply: &Reply, rows: usize) -> Result<(&[u8], Tally), Error> {
    let votes = reply.exactly(tag::VOTES, rows, "votes")?;
    // A block has few enough rows to count in 16 bits, which vectorises well.
    let count = |(awake, greatest): (u16, u8), &vote| (awake + u16::from(vote == vote::STAY_AWAKE), greatest.max(vote));
    let (awake, greatest) = votes.iter().fold((0, 0), count);
    if greatest > vote::FINISH {
        return Err(Error::BadReply(format!("{greatest} is not a vote")));
    }
    Ok((votes, Tally { awake: awake.into(), any_finished: greatest == vote::FINISH }))
}

#[inline]
fn set_flags(flags: &mut u8, vote: u8) {
    let voted = u8::from(vote == vote::STAY_AWAKE) * flag::DUE + u8::from(vote == vote::FINISH) * flag::FINISHED;
    *flags = *flags & flag::HAD_WORST | voted;
}
