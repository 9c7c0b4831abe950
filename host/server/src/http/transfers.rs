//! The requests that last: uploads, downloads and waits. No named token may hold all the connections with them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use graphhost_graph::lock;

use crate::error::{Error, Result};
use crate::store::Caller;

const MOST_HELD: usize = 32 << 20;

pub struct Transfers {
    most_each: usize,
    by_token: Mutex<HashMap<Arc<str>, Tally>>,
}

#[derive(Default)]
struct Tally {
    transfers: usize,
    /// Received, and not yet counted as stored.
    bytes: u64,
    /// Of requests that are in memory.
    held: usize,
}

/// Counts until it is dropped.
pub struct Transfer {
    all: Arc<Transfers>,
    token: Arc<str>,
    bytes: u64,
    held: usize,
}

impl Transfers {
    pub fn new(max_connections: usize) -> Arc<Self> {
        Arc::new(Self { most_each: max_connections.div_ceil(4), by_token: Mutex::default() })
    }

    pub fn begin(self: &Arc<Self>, caller: &Caller) -> Result<Transfer> {
        let mut by_token = lock(&self.by_token);
        let Tally { transfers, .. } = by_token.entry(caller.name.clone()).or_default();
        if *transfers >= self.most_each && !caller.is_operator() {
            return Err(Error::too_many(format!(
                "this token has its limit of {transfers} uploads, downloads and waits open"
            )));
        }
        *transfers += 1;
        Ok(Transfer { all: self.clone(), token: caller.name.clone(), bytes: 0, held: 0 })
    }
}

impl Transfer {
    /// Counts bytes that are kept in memory, unless the token holds too many.
    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        let mut by_token = lock(&self.all.by_token);
        let tally = by_token.entry(self.token.clone()).or_default();
        if tally.held + bytes > MOST_HELD {
            return Err(Error::too_many(format!(
                "this token's open requests have {} MiB between them",
                MOST_HELD >> 20
            )));
        }
        self.held += bytes;
        tally.held += bytes;
        Ok(())
    }

    /// Counts more bytes. Gives those of this upload, and those of all that its token has open.
    pub fn receive(&mut self, bytes: u64) -> (u64, u64) {
        let mut by_token = lock(&self.all.by_token);
        let tally = by_token.entry(self.token.clone()).or_default();
        self.bytes += bytes;
        tally.bytes += bytes;
        (self.bytes, tally.bytes)
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        if let Some(tally) = lock(&self.all.by_token).get_mut(&self.token) {
            tally.transfers -= 1;
            tally.bytes -= self.bytes;
            tally.held -= self.held;
        }
    }
}
