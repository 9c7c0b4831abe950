//! How the process ends: errors, signals and the time limit.

use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use graphhost_graph::{Stop, lock};
use graphhost_job::{Error, exit_discarding_outputs};
use graphhost_stores::redacted;

use crate::display;

/// How long past its time limit a job may take to notice.
const GRACE: Duration = Duration::from_millis(500);

static ENDING: Mutex<()> = Mutex::new(());

/// What to undo elsewhere if the process ends before its job does.
pub static ON_EARLY_EXIT: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();

fn exit_early(code: i32) -> ! {
    // The job may learn of the undoing first, and must not end the process in its own way.
    let _ending = lock(&ENDING);
    ON_EARLY_EXIT.get().inspect(|undo| undo());
    exit_discarding_outputs(code)
}

/// Prints an error and gives its exit code.
pub fn report(error: &Error) -> u8 {
    let _ending = lock(&ENDING);
    display::clear();
    // A URL may have been given where a file belongs, and be quoted as one.
    let text = error.to_string();
    // What is in backticks is a value from an input, such as an id.
    let words = text
        .split(' ')
        .map(|word| if word.starts_with('`') && !word.contains("://") { word.into() } else { redacted(word) });
    display::say(&format!("error: {}", Vec::from_iter(words).join(" ")));
    if matches!(error, Error::Usage(_)) { 2 } else { 1 }
}

/// Ends the process at once on Ctrl-C or SIGTERM, whatever the job is waiting for.
#[cfg(unix)]
pub fn watch_signals() -> Result<(), Error> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            display::clear();
            exit_early(128 + signal);
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub fn watch_signals() -> Result<(), Error> {
    Ok(())
}

/// Ends the process if the job outlasts its time limit, as one that is blocked on a pipe does.
pub fn enforce_timeout(timeout: Duration) {
    thread::spawn(move || {
        thread::sleep(timeout.saturating_add(GRACE));
        exit_early(report(&Stop::TimedOut(timeout).into()).into());
    });
}
