//! A folder of checkpoints, which one job has at a time. Only files with the names below are ever touched.
//! They start with `_`, so that a folder or a glob of inputs leaves them out.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::Checkpoints;
use crate::Error;

/// It stays when the job ends: were it removed, two later jobs could each lock a file of this name.
const LOCK: &str = "_graphhost.lock";
const PARTIAL: &str = "_graphhost.partial";

fn file_name(superstep: u64) -> String {
    format!("_graphhost-{superstep:010}.checkpoint")
}

/// A checkpoint folder that no other job can use until this is dropped.
#[derive(Debug)]
pub struct CheckpointFolder {
    pub(super) settings: Checkpoints,
    /// The checkpoints that were there at first, oldest first.
    pub(super) found: Vec<(u64, PathBuf)>,
    _lock: File,
}

impl Checkpoints {
    /// Makes the folder and locks it. One that holds checkpoints is refused unless they are to be resumed.
    pub fn open(&self) -> Result<CheckpointFolder, Error> {
        let shown = self.folder.display();
        let refused = |error: io::Error| Error::Usage(format!("cannot keep checkpoints in {shown}: {error}"));
        fs::create_dir_all(&self.folder).map_err(refused)?;
        let lock = File::options().append(true).create(true).open(self.folder.join(LOCK)).map_err(refused)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                Error::Usage(format!("another job is using {shown}; wait for it, or name another --checkpoint folder"))
            }
            TryLockError::Error(error) => refused(error),
        })?;
        let found = list(&self.folder).map_err(refused)?;
        if let Some((superstep, _)) = found.last().filter(|_| !self.resume) {
            return Err(Error::Usage(format!(
                "{shown} holds a checkpoint that is {superstep} supersteps in; \
                 go on from it with --resume, or remove it, or name another --checkpoint folder"
            )));
        }
        Ok(CheckpointFolder { settings: self.clone(), found, _lock: lock })
    }
}

impl CheckpointFolder {
    /// Whether it held a checkpoint when it was opened.
    pub fn resumes(&self) -> bool {
        !self.found.is_empty()
    }

    /// Adds a checkpoint, whole or not at all, and then removes all others but `previous`.
    pub(super) fn add<T>(
        &self,
        superstep: u64,
        previous: Option<u64>,
        write: impl FnOnce(&File) -> io::Result<T>,
    ) -> io::Result<T> {
        let folder = &self.settings.folder;
        let partial = folder.join(PARTIAL);
        let seal = || {
            let file = create_private(&partial)?;
            let written = write(&file)?;
            file.sync_data()?;
            fs::rename(&partial, folder.join(file_name(superstep)))?;
            // The new name must be on the disk before an old one leaves it.
            #[cfg(unix)]
            File::open(folder)?.sync_all()?;
            Ok(written)
        };
        let written = seal().inspect_err(|_: &io::Error| _ = fs::remove_file(&partial))?;
        // One that cannot be removed only takes room, and is tried again next time.
        _ = self.remove(|other| other != superstep && Some(other) != previous);
        Ok(written)
    }

    /// Removes the checkpoints of a job whose results are safe, unless they are to be kept.
    pub fn finish(self) -> io::Result<()> {
        remove_if_present(&self.settings.folder.join(PARTIAL))?;
        self.remove(|_| !self.settings.keep)
    }

    fn remove(&self, is_spent: impl Fn(u64) -> bool) -> io::Result<()> {
        let all = list(&self.settings.folder)?;
        all.iter().filter(|&&(superstep, _)| is_spent(superstep)).try_for_each(|(_, path)| fs::remove_file(path))
    }
}

fn list(folder: &Path) -> io::Result<Vec<(u64, PathBuf)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().into_string().unwrap_or_default();
        let superstep = name.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().ok();
        if let Some(superstep) = superstep.filter(|&superstep| file_name(superstep) == name && entry.path().is_file()) {
            found.push((superstep, entry.path()));
        }
    }
    found.sort();
    Ok(found)
}

/// A new file, never one behind a link. It holds the user's data, so nobody else may read it.
fn create_private(path: &Path) -> io::Result<File> {
    remove_if_present(path)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
