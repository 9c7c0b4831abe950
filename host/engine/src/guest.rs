//! How the engine reaches an algorithm.

use std::fmt;

use graphhost_contract::{Block, Entry, tag};
use graphhost_graph::{Budget, Reservation};
use rayon::prelude::*;

use crate::{Error, MoreMessages};

/// What is shown of a job's log lines.
pub fn log_line(lines_before: usize, text: impl FnOnce() -> String) -> Option<String> {
    const MOST: usize = 10_000;
    match lines_before {
        ..MOST => Some(text()),
        MOST => Some(format!("(only the first {MOST} lines are shown)")),
        _ => None,
    }
}

/// One instance of an algorithm. Nothing that it replies is trusted.
pub trait Guest {
    /// Calls one of the WIT's functions, passing what it emits to `reply` and answering
    /// `more-messages` from `more`, which must be dropped before the call returns.
    fn call(&mut self, entry: Entry, block: &Block, more: Option<MoreMessages>, reply: &mut Reply)
    -> Result<(), Error>;
}

/// The instances of an algorithm that a job may use, and the threads to use them on.
pub trait Crew {
    /// The number of instances, at least one.
    fn size(&self) -> usize;

    /// Instance zero, to be called on this thread.
    fn lead(&mut self) -> &mut dyn Guest;

    /// Calls `work` with each instance and its index, as many at once as there are threads for.
    fn each(&mut self, work: &(dyn Fn(usize, &mut dyn Guest) + Sync));
}

/// Instances that run on the current rayon pool.
impl<G: Guest + Send> Crew for Vec<G> {
    fn size(&self) -> usize {
        self.len()
    }

    fn lead(&mut self) -> &mut dyn Guest {
        &mut self[0]
    }

    fn each(&mut self, work: &(dyn Fn(usize, &mut dyn Guest) + Sync)) {
        self.par_iter_mut().with_max_len(1).enumerate().for_each(|(index, guest)| work(index, guest));
    }
}

/// One instance that stays on the calling thread, as in a browser.
pub struct Solo<G>(pub G);

impl<G: Guest> Crew for Solo<G> {
    fn size(&self) -> usize {
        1
    }

    fn lead(&mut self) -> &mut dyn Guest {
        &mut self.0
    }

    fn each(&mut self, work: &(dyn Fn(usize, &mut dyn Guest) + Sync)) {
        work(0, &mut self.0);
    }
}

/// The columns that a guest emits during one call. They count against the job's budget.
pub struct Reply(Box<Columns>);

struct Columns {
    by_tag: [Vec<u8>; tag::REPLY_TAGS],
    bytes: usize,
    is_rehearsal: bool,
    reservation: Reservation,
}

impl Reply {
    /// An empty reply.
    pub fn new(budget: &Budget) -> Self {
        let reservation = budget.empty_reservation();
        Self(Box::new(Columns { by_tag: Default::default(), bytes: 0, is_rehearsal: false, reservation }))
    }

    /// The WIT's `emit`.
    #[inline]
    pub fn emit(&mut self, tag: u32, data: &[u8]) -> Result<(), Error> {
        let Columns { by_tag, bytes, reservation, .. } = &mut *self.0;
        let unknown = || Error::BadReply(format!("it has a column with tag {tag}, which this graphhost does not know"));
        let column = by_tag.get_mut(tag as usize).ok_or_else(unknown)?;
        *bytes += data.len();
        reservation.resize(reservation.bytes().max(*bytes))?;
        column.extend_from_slice(data);
        Ok(())
    }

    /// The size of all that has been emitted.
    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    /// Whether the call is only for a [`Tracer`](crate::Tracer) to see, so that its log lines would come twice.
    pub fn is_rehearsal(&self) -> bool {
        self.0.is_rehearsal
    }

    pub(crate) fn set_rehearsal(&mut self, is_rehearsal: bool) {
        self.0.is_rehearsal = is_rehearsal;
    }

    /// Forgets all that has been emitted.
    #[inline]
    pub fn clear(&mut self) {
        self.0.by_tag.iter_mut().for_each(Vec::clear);
        self.0.bytes = 0;
    }

    /// All that has been emitted under a tag that a guest may use.
    #[inline]
    pub fn column(&self, tag: u32) -> &[u8] {
        &self.0.by_tag[tag as usize]
    }

    /// A column whose size the contract fixes.
    #[inline]
    pub(crate) fn exactly(&self, tag: u32, bytes: usize, what: &str) -> Result<&[u8], Error> {
        let column = self.column(tag);
        if column.len() == bytes { Ok(column) } else { Err(wrong_length(what, column.len(), &bytes)) }
    }
}

#[cold]
pub(crate) fn wrong_length(what: &str, actual: usize, expected: &dyn fmt::Display) -> Error {
    Error::BadReply(format!("its {what} have the wrong length: {actual} bytes instead of {expected}"))
}
