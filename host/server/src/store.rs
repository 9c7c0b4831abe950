//! The data folder. `docs/server-data.md` is its specification, and every later release must open it.

mod database;
mod jobs;
mod objects;
mod schema;
mod tokens;
mod uploads;

use std::collections::HashSet;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytesize::ByteSize;
use rusqlite::{Connection, OptionalExtension};

use self::database::Database;
pub use self::jobs::{Ended, NewJob, Unfinished};
pub use self::objects::{Draft, Key};
pub use self::tokens::{Caller, Token, Tokens};
pub use self::uploads::{Shelf, Upload};
use crate::error::{Error, Result};

const DATABASE: &str = "graphhost.sqlite";
const OBJECTS: &str = "objects";
/// The machine code of components.
pub const CACHE: &str = "cache";
const SERVER_LOCK: &str = "server.lock";
/// Each worker shares it for as long as it lives.
pub const WORKERS_LOCK: &str = "workers.lock";

/// A data folder that no other server has.
pub struct Store {
    folder: PathBuf,
    database: Database,
    _lock: File,
}

impl Store {
    /// Opens a folder or starts one, and removes what a crash left half made.
    pub fn open(folder: &Path) -> Result<Self> {
        let connection = connect(folder)?;
        let lock = private_file(&folder.join(SERVER_LOCK))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::conflict(format!(
                "another server is using {}; stop it, or name another --data folder",
                folder.display()
            )),
            TryLockError::Error(error) => error.into(),
        })?;
        // The workers of a server that was killed take a moment to notice.
        private_file(&folder.join(WORKERS_LOCK))?.lock()?;
        [OBJECTS, CACHE].iter().try_for_each(|name| private_folder(&folder.join(name)))?;
        File::open(folder)?.sync_all()?;

        let mut in_use =
            connection.prepare("SELECT object FROM uploads UNION ALL SELECT id FROM jobs WHERE has_folder")?;
        let in_use: HashSet<Key> = in_use.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        for key in objects::list(folder)?.into_iter().filter(|key| !in_use.contains(key)) {
            fs::remove_dir_all(folder.join(key.path()))?;
        }
        let database = Database::start(connect(folder)?, connect(folder)?)?;
        Ok(Self { folder: folder.to_owned(), database, _lock: lock })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The bytes that a token has stored.
    pub async fn stored_by(&self, owner: &Caller) -> Result<u64> {
        let name = owner.name.clone();
        self.database.read(move |connection| stored_by(connection, &name)).await
    }

    pub async fn stored_in_all(&self) -> Result<u64> {
        self.database
            .read(|connection| {
                Ok(connection.query_one("SELECT coalesce(sum(bytes), 0) FROM usage", [], |row| row.get(0))?)
            })
            .await
    }
}

/// Opens the database of a data folder, at this release's schema.
fn connect(folder: &Path) -> Result<Connection> {
    let (path, shown) = (folder.join(DATABASE), folder.display());
    let unusable =
        |error: &dyn std::fmt::Display| Error::bad(format!("cannot keep the server's data in {shown}: {error}"));
    let is_new = fs::metadata(&path).map_or(true, |metadata| metadata.len() == 0);
    // A new database would know of no object, and all would be swept away.
    if is_new && objects::list(folder).is_ok_and(|keys| !keys.is_empty()) {
        return Err(unusable(&format!("it holds uploads, but its {DATABASE} is missing or empty; restore that file")));
    }
    if is_new {
        // Closing any other handle of an open database would drop this process's locks on it.
        private_folder(folder).and_then(|()| private_file(&path)).map_err(|error| unusable(&error))?;
    }
    schema::open(&path).map_err(|error| unusable(&error))
}

fn stored_by(connection: &Connection, owner: &str) -> Result<u64> {
    let bytes =
        connection.prepare_cached("SELECT bytes FROM usage WHERE owner = ?")?.query_one([owner], |row| row.get(0));
    Ok(bytes.optional()?.unwrap_or(0))
}

/// Fails if `more` bytes would take a token that has `stored` so many past its quota.
pub fn check_storage(owner: &Caller, stored: u64, more: u64, what: &str) -> Result<()> {
    match owner.quota.storage {
        Some(quota) if stored.saturating_add(more) > quota => Err(Error::too_large(format!(
            "{what} would pass this token's storage quota of {}, of which {} is used; delete jobs or graphs",
            ByteSize(quota),
            ByteSize(stored)
        ))),
        _ => Ok(()),
    }
}

fn private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

fn private_file(path: &Path) -> io::Result<File> {
    File::options().append(true).create(true).mode(0o600).open(path)
}

/// Milliseconds since 1970, as times are stored.
pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

/// A stored time as in RFC 3339, which ends with the year 9999.
pub fn timestamp(milliseconds: u64) -> String {
    humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(milliseconds.min(253_402_300_799_999)))
        .to_string()
}

/// So many unguessable bytes, in hexadecimal.
fn random_hex<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(hex::encode(bytes))
}
