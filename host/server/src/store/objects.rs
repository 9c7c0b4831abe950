//! The folders that hold uploads and results. Each has a random name: nothing that a user sends becomes a path.
//! One is part of the data once a row names it, and its files are on the disk before that.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;

use super::{OBJECTS, Store, random_hex};
use crate::error::Result;

const KEY_BYTES: usize = 16;

/// The name of an object.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(String);

impl Key {
    pub fn random() -> Result<Self> {
        random_hex::<KEY_BYTES>().map(Self)
    }

    pub fn parse(text: &str) -> Option<Self> {
        (text.len() == 2 * KEY_BYTES && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// From the data folder.
    pub fn path(&self) -> PathBuf {
        Path::new(OBJECTS).join(&self.0)
    }

    /// One of the files of an upload, in the order in which they came.
    pub fn original(&self, index: usize) -> PathBuf {
        self.path().join(index.to_string())
    }

    pub fn ghg(&self) -> PathBuf {
        self.path().join("graph.ghg")
    }

    pub fn result(&self) -> PathBuf {
        self.path().join("result.ghr")
    }
}

impl ToSql for Key {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(assign)
    }
}

impl FromSql for Key {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        String::column_result(value).map(Self)
    }
}

pub fn list(data: &Path) -> io::Result<Vec<Key>> {
    let names =
        fs::read_dir(data.join(OBJECTS))?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    Ok(names.iter().filter_map(|name| Key::parse(name.to_str()?)).collect())
}

/// An object that no row names yet. Dropping it removes it.
pub struct Draft {
    pub key: Key,
    folder: Option<PathBuf>,
    runtime: tokio::runtime::Handle,
}

impl Draft {
    pub(super) fn keep(mut self) {
        self.folder = None;
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(folder) = self.folder.take() {
            self.runtime.spawn_blocking(move || remove(&folder));
        }
    }
}

/// What cannot be removed only takes room, and is tried again at the next start.
fn remove(folder: &Path) {
    if let Err(error) = fs::remove_dir_all(folder)
        && error.kind() != ErrorKind::NotFound
    {
        tracing::warn!(folder = %folder.display(), %error, "cannot remove an object");
    }
}

impl Store {
    pub async fn draft(&self) -> Result<Draft> {
        let key = Key::random()?;
        let folder = self.folder.join(key.path());
        let draft = Draft { key, folder: Some(folder.clone()), runtime: tokio::runtime::Handle::current() };
        spawn_blocking(move || Ok(fs::create_dir(folder).map(|()| draft)?)).await?
    }

    /// Puts an object's files and its name on the disk, and gives its size.
    pub async fn seal(&self, key: &Key) -> Result<u64> {
        let (folder, objects) = (self.folder.join(key.path()), self.folder.join(OBJECTS));
        spawn_blocking(move || {
            let mut bytes = 0;
            for entry in fs::read_dir(&folder)? {
                let file = File::open(entry?.path())?;
                file.sync_all()?;
                bytes += file.metadata()?.len();
            }
            [folder, objects].iter().try_for_each(|folder| File::open(folder)?.sync_all())?;
            Ok(bytes)
        })
        .await?
    }

    /// Removes objects that no row names any more.
    pub async fn discard(&self, keys: impl IntoIterator<Item = Key>) {
        let folders: Vec<_> = keys.into_iter().map(|key| self.folder.join(key.path())).collect();
        _ = spawn_blocking(move || folders.iter().for_each(|folder| remove(folder))).await;
    }
}
