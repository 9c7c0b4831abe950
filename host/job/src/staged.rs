//! Files that are written under a temporary name, and then appear all together or not at all.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use graphhost_stores::Pending;
use tempfile::{NamedTempFile, TempPath};

use crate::Error;
use crate::store::failure;

/// The temporary files that exist now. Each is created, renamed and removed under this lock.
static UNFINISHED: Mutex<Vec<TempPath>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<TempPath>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every unfinished file and ends the process, for a signal that cannot wait for the job.
pub fn exit_discarding_outputs(code: i32) -> ! {
    let mut unfinished = unfinished();
    unfinished.clear();
    std::process::exit(code)
}

/// Bytes that are written but not yet in place. Dropping it discards them.
#[must_use]
#[derive(Default)]
pub struct Staged {
    /// The temporary file and its target. A stream has neither.
    rename: Option<(PathBuf, PathBuf)>,
    /// What a store has yet to commit.
    pending: Cell<Option<Pending>>,
}

impl From<Pending> for Staged {
    fn from(pending: Pending) -> Self {
        Self { rename: None, pending: Cell::new(Some(pending)) }
    }
}

impl Staged {
    /// Opens the file that will become `target`.
    pub(crate) fn create(&mut self, target: &Path) -> io::Result<File> {
        let mut unfinished = unfinished();
        let (file, temporary) = create_beside(target)?.into_parts();
        self.rename = Some((temporary.to_path_buf(), target.to_owned()));
        unfinished.push(temporary);
        Ok(file)
    }

    /// Waits until a file's bytes are on the disk.
    pub(crate) fn sync(&self) -> Result<(), Error> {
        let Some((temporary, target)) = &self.rename else { return Ok(()) };
        let synced = File::options().write(true).open(temporary).and_then(|file| file.sync_data());
        synced.map_err(|error| cannot_write(target, &error))
    }
}

fn cannot_write(target: &Path, error: &io::Error) -> Error {
    Error::Failed(format!("cannot write {}: {error}", target.display()))
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Some((temporary, _)) = &self.rename {
            unfinished().retain(|path| **path != **temporary);
        }
    }
}

/// Puts staged files in place, with no exit on a signal between one and the next. If one fails, those before it
/// are taken back. Stores commit first, each for itself, as they are the likelier to fail.
pub fn commit(staged: &[Staged]) -> Result<(), Error> {
    staged.iter().filter_map(|staged| staged.pending.take()).try_for_each(Pending::commit).map_err(failure)?;
    let mut unfinished = unfinished();
    let renames: Vec<_> = staged.iter().filter_map(|staged| staged.rename.as_ref()).collect();
    let mut replaced = Vec::new();
    for (index, (temporary, target)) in renames.iter().enumerate() {
        let old = (index + 1 < renames.len()).then(|| (target, beside(target, |link| fs::hard_link(target, link))));
        let own = unfinished.extract_if(.., |path| **path == **temporary).next();
        if let Some(Err(failure)) = own.map(|path| path.persist(target)) {
            replaced.into_iter().for_each(|(target, old): (&PathBuf, _)| take_back(target, old));
            return Err(cannot_write(target, &failure.error));
        }
        replaced.extend(old);
    }
    Ok(())
}

/// `old` is a second link to what was at `target`, which some file systems cannot make.
fn take_back(target: &Path, old: io::Result<NamedTempFile<()>>) {
    match old {
        Ok(old) => _ = old.persist(target),
        Err(error) if error.kind() == ErrorKind::NotFound => _ = fs::remove_file(target),
        Err(_) => {}
    }
}

/// Makes something under a hidden name in the target's folder.
fn beside<T>(target: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".graphhost-").make_in(target.parent().ok_or(ErrorKind::NotFound)?, make)
}

/// A file with the target's owner and permissions or those of any new file.
fn create_beside(target: &Path) -> io::Result<NamedTempFile> {
    let existing = fs::metadata(target).ok();
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    if existing.is_some() {
        // Nobody may open it before it is as private as the file that it replaces.
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let file = beside(target, |path| options.open(path))?;
    if let Some(existing) = existing {
        // Only root may give a file away, and some file systems have neither owners nor modes.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(&file, None, Some(existing.gid()));
            let _ = fchown(&file, Some(existing.uid()), None);
        }
        let _ = file.as_file().set_permissions(existing.permissions());
    }
    Ok(file)
}
