//! The one task that the page is busy with, and small things that go on beside it.

use futures_util::future::{AbortHandle, abortable};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::app::{App, Status};
use crate::browser::Result;

/// Aborts the work in a slot, and starts this in its place.
pub fn replace(slot: StoredValue<Option<AbortHandle>>, work: impl Future<Output = ()> + 'static) {
    let (work, handle) = abortable(work);
    slot.write_value().replace(handle).inspect(AbortHandle::abort);
    spawn_local(async { _ = work.await });
}

impl App {
    /// Does `work` in place of whatever was being done.
    pub fn start(self, work: impl Future<Output = Result<()>> + 'static) {
        self.engine.read_value().interrupt();
        self.busy("Working");
        replace(self.task, async move {
            _ = work.await.map_err(|error| self.status.set(Status::Failed(error)));
            self.task.set_value(None);
        });
    }

    /// Does `work` beside that.
    pub fn aside(self, work: impl Future<Output = Result<()>> + 'static) {
        spawn_local(async move { _ = work.await.map_err(|error| self.remark(Status::Failed(error))) });
    }

    /// Says something, unless that would hide a job's progress and its Stop button.
    pub fn remark(self, status: Status) {
        if !untrack(|| self.is_busy()) {
            self.status.set(status);
        }
    }

    pub fn busy(self, text: &str) {
        self.status.set(Status::Busy(text.into(), None));
    }
}
