//! Every limit on a guest.

use std::time::{Duration, Instant};

use bytesize::ByteSize;
use graphhost_engine::Error;
use graphhost_graph::{Budget, Reservation};
use wasmtime::ResourceLimiter;

/// How often a running guest is interrupted to check its deadline and the job's stop signal.
pub(crate) const TICK: Duration = Duration::from_millis(10);
pub(crate) const LARGEST_MANIFEST: usize = 1 << 20;

const CALL_TIME: Duration = Duration::from_secs(2);
const NANOSECONDS_PER_ROW: u64 = 2_000_000;
const NANOSECONDS_PER_BYTE: u64 = 1_000;
const INSTANCE_MEMORY: usize = 1 << 30;
const INSTANCE_MEMORY_PER_VERTEX: usize = 64;

/// The limits that a user can move. The job's [`Budget`] bounds a guest as well.
#[derive(Clone, Copy, Debug, Default)]
pub struct GuestLimits {
    /// The time for one call, before 2 ms are added for each vertex and 1 µs for each byte of its
    /// input. By default 2 s.
    pub call_timeout: Option<Duration>,
    /// The memory of one instance, and the size of one reply. By default 1 GiB and 64 bytes a vertex.
    pub memory: Option<usize>,
}

/// Charges an instance's memories and tables, together, to the job's budget.
pub(crate) struct Memory {
    limit: usize,
    advice: &'static str,
    reservation: Reservation,
}

impl Memory {
    /// With no `limits` the defaults hold, and no flag moves them.
    pub fn new(limits: Option<GuestLimits>, vertices: usize, budget: &Budget) -> Self {
        let by_size = INSTANCE_MEMORY.saturating_add(vertices.saturating_mul(INSTANCE_MEMORY_PER_VERTEX));
        let limit = limits.and_then(|limits| limits.memory).unwrap_or(by_size);
        let advice = limits.map_or("", |_| "; raise it with --memory");
        Self { limit, advice, reservation: budget.empty_reservation() }
    }

    /// Fails if a reply would be larger than the instance may be.
    #[inline]
    pub fn check_reply(&self, bytes: usize) -> Result<(), Error> {
        if bytes > self.limit { Err(self.exceeded("sent more in one call than")) } else { Ok(()) }
    }

    // An error ends the call at once, with its reason; a mere refusal would end in a bare trap.
    fn grow(&mut self, more: usize) -> wasmtime::Result<bool> {
        let total = self.reservation.bytes().saturating_add(more);
        if total > self.limit {
            return Err(self.exceeded("needs more than").into());
        }
        self.reservation.resize(total).map_err(Error::from)?;
        Ok(true)
    }

    fn exceeded(&self, how: &str) -> Error {
        Error::Guest(format!("{how} its memory limit of {}{}", ByteSize(self.limit as u64), self.advice))
    }
}

impl ResourceLimiter for Memory {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current))
    }

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(Error::Guest(format!("ran out of memory, of which a guest can address 4 GiB: {error}")).into())
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        64
    }

    fn tables(&self) -> usize {
        64
    }

    fn memories(&self) -> usize {
        8
    }
}

/// The time that the current call has left. It reads the clock only on a tick.
pub(crate) struct Deadline {
    base: Duration,
    allowed: Duration,
    used: Duration,
    last_tick: Option<Instant>,
    advice: &'static str,
}

impl Deadline {
    /// With no `limits` the default holds, and no flag moves it.
    pub fn new(limits: Option<GuestLimits>) -> Self {
        let base = limits.and_then(|limits| limits.call_timeout).unwrap_or(CALL_TIME);
        let advice = limits.map_or("", |_| "; if that is no endless loop, allow more with --call-timeout");
        Self { base, allowed: base, used: Duration::ZERO, last_tick: None, advice }
    }

    #[inline]
    pub fn start_call(&mut self, rows: u32, bytes: usize) {
        (self.allowed, self.used, self.last_tick) = (self.base, Duration::ZERO, None);
        self.allow(rows, bytes);
    }

    /// Adds the time for some more input.
    #[inline]
    pub fn allow(&mut self, rows: u32, bytes: usize) {
        let more = u64::from(rows) * NANOSECONDS_PER_ROW + bytes as u64 * NANOSECONDS_PER_BYTE;
        self.allowed = self.allowed.saturating_add(Duration::from_nanos(more));
    }

    pub fn tick(&mut self) -> Result<(), Error> {
        // A longer gap means that the process was suspended, which is not the guest's doing.
        const LONGEST_GAP: Duration = Duration::from_millis(250);
        let now = Instant::now();
        self.used += self.last_tick.replace(now).map_or(Duration::ZERO, |last| (now - last).min(LONGEST_GAP));
        if self.used <= self.allowed {
            return Ok(());
        }
        let Self { allowed, advice, .. } = self;
        Err(Error::Guest(format!("did not return from one call within its deadline of {allowed:.1?}{advice}")))
    }
}
