//! What keeps a worker from harming the server or another worker, should the job's own limits fail.
//! All of it is best effort: a system that lacks one of these means has the job's limits alone.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Room for each thread's stack and heap.
const THREAD_BYTES: u64 = 8 << 20;

/// Lets the threads that answer requests run before this one and those that it starts.
pub fn yield_to_requests() {
    // Elsewhere this would slow the whole process.
    if cfg!(target_os = "linux") {
        _ = rustix::process::nice(10);
    }
}

pub fn confine() {
    yield_to_requests();
    _ = fs::write("/proc/self/comm", "graphhost-work");
    _ = fs::write("/proc/self/oom_score_adj", "1000");
    _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    // The usual hook could wait for ever on a backtrace that it has no memory for. Cranelift panics when it has none.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        if panic.payload_as_str().is_some_and(|message| message.contains("out of memory")) {
            std::process::abort();
        }
        std::process::exit(101);
    }));
    // A service manager signals every process, and it is for the server to say when work ends.
    for signal in [signal_hook::consts::SIGTERM, signal_hook::consts::SIGINT] {
        _ = signal_hook::flag::register(signal, Arc::<AtomicBool>::default());
    }
}

/// Makes any allocation fail that would take the process `bytes` beyond what it has now, and starts its peak anew.
///
/// This limit counts only writable memory, and so neither a mapped graph nor a guest's guard pages.
pub fn limit_growth(bytes: usize, threads: usize) {
    let status = fs::read_to_string("/proc/self/statm").unwrap_or_default();
    let Some(pages) = status.split(' ').nth(5).and_then(|pages| pages.parse::<u64>().ok()) else { return };
    let held = pages * rustix::param::page_size() as u64 + (threads as u64 + 4) * THREAD_BYTES;
    let maximum = getrlimit(Resource::Data).maximum;
    let current = held.saturating_add(bytes as u64).min(maximum.unwrap_or(u64::MAX));
    _ = setrlimit(Resource::Data, Rlimit { current: Some(current), maximum });
    _ = fs::write("/proc/self/clear_refs", "5");
}
