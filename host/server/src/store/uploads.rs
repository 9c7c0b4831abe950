//! Algorithms and graphs. Each token has copies of its own, so nothing tells it what another has uploaded.

use rusqlite::{Connection, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Caller, Draft, Key, Store, check_storage, now, stored_by};
use crate::error::{Error, Result};

/// What is known of one kind of upload. It is stored as JSON.
pub trait Shelf: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &'static str;
}

pub struct Upload<T> {
    pub id: String,
    pub object: Key,
    pub bytes: u64,
    pub shared: bool,
    pub own: bool,
    pub created: u64,
    pub details: T,
}

const VISIBLE: &str = "SELECT id, object, bytes, shared, owner = ?1 AS own, created, details FROM uploads
                       WHERE shelf = ?2 AND (owner = ?1 OR shared)";

fn upload<T: Shelf>(row: &Row) -> Result<Upload<T>> {
    Ok(Upload {
        id: row.get("id")?,
        object: row.get("object")?,
        bytes: row.get("bytes")?,
        shared: row.get("shared")?,
        own: row.get("own")?,
        created: row.get("created")?,
        details: serde_json::from_str(&row.get::<_, String>("details")?)?,
    })
}

/// The caller's own, or else one that is shared.
fn find<T: Shelf>(connection: &Connection, owner: &str, id: &str) -> Result<Option<Upload<T>>> {
    let mut statement = connection.prepare_cached(&format!("{VISIBLE} AND id = ?3 ORDER BY own DESC LIMIT 1"))?;
    statement.query_and_then((owner, T::NAME, id), upload)?.next().transpose()
}

fn find_own<T: Shelf>(connection: &Connection, owner: &str, id: &str) -> Result<Upload<T>> {
    match find(connection, owner, id)? {
        Some(upload) if upload.own => Ok(upload),
        Some(_) => Err(Error::new(
            axum::http::StatusCode::FORBIDDEN,
            format!("another token shares this {}, and only it can change it", T::NAME),
        )),
        None => Err(Error::missing(T::NAME, id)),
    }
}

pub(super) fn details_of<T: Shelf>(connection: &Connection, object: &Key) -> Result<T> {
    let mut statement = connection.prepare_cached("SELECT details FROM uploads WHERE object = ?")?;
    Ok(serde_json::from_str(&statement.query_one([object], |row| row.get::<_, String>(0))?)?)
}

impl Store {
    pub async fn find_upload<T: Shelf>(&self, caller: &Caller, id: &str) -> Result<Option<Upload<T>>> {
        let (owner, id) = (caller.name.clone(), id.to_owned());
        self.database.read(move |connection| find(connection, &owner, &id)).await
    }

    pub async fn upload<T: Shelf>(&self, caller: &Caller, id: &str) -> Result<Upload<T>> {
        self.find_upload(caller, id).await?.ok_or_else(|| Error::missing(T::NAME, id))
    }

    /// Newest first, and each id once.
    pub async fn uploads<T: Shelf>(&self, caller: &Caller) -> Result<Vec<Upload<T>>> {
        let owner = caller.name.clone();
        let list = move |connection: &Connection| {
            let mut statement = connection.prepare_cached(&format!("{VISIBLE} ORDER BY id, own DESC"))?;
            let mut all: Vec<Upload<T>> =
                statement.query_and_then((&owner, T::NAME), upload)?.collect::<Result<_>>()?;
            all.dedup_by(|later, first| later.id == first.id);
            all.sort_by_key(|upload| std::cmp::Reverse(upload.created));
            Ok(all)
        };
        self.database.read(list).await
    }

    /// Keeps a draft under an id, unless the caller has that already.
    pub async fn add_upload<T: Shelf>(
        &self,
        caller: &Caller,
        id: String,
        draft: Draft,
        details: T,
    ) -> Result<Upload<T>> {
        let details = serde_json::to_string(&details)?;
        let bytes = self.seal(&draft.key).await? + details.len() as u64;
        let (caller, key) = (caller.clone(), draft.key.clone());
        let add = move |connection: &Connection| {
            if !find::<T>(connection, &caller.name, &id)?.is_some_and(|upload| upload.own) {
                check_storage(&caller, stored_by(connection, &caller.name)?, bytes, &format!("the {}", T::NAME))?;
                connection.execute(
                    "INSERT INTO uploads (owner, shelf, id, object, bytes, created, details) VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (&caller.name, T::NAME, &id, key, bytes, now(), details),
                )?;
            }
            find_own::<T>(connection, &caller.name, &id)
        };
        let settle = |upload: Upload<T>| {
            if upload.object == draft.key {
                draft.keep();
            }
            upload
        };
        self.database.write_then(add, settle).await
    }

    pub async fn share_upload<T: Shelf>(&self, caller: &Caller, id: String, shared: bool) -> Result<()> {
        let owner = caller.name.clone();
        let share = move |connection: &Connection| {
            let object = find_own::<T>(connection, &owner, &id)?.object;
            connection.execute("UPDATE uploads SET shared = ? WHERE object = ?", (shared, object))?;
            Ok(())
        };
        self.database.write(share).await
    }

    pub async fn delete_upload<T: Shelf>(&self, caller: &Caller, id: String) -> Result<()> {
        let owner = caller.name.clone();
        let delete = move |connection: &Connection| {
            let object = find_own::<T>(connection, &owner, &id)?.object;
            let needed = "SELECT 1 FROM jobs WHERE finished IS NULL AND ? IN (graph_object, algorithm_object)";
            if connection.prepare_cached(needed)?.exists([&object])? {
                return Err(Error::conflict(format!(
                    "a job that has not ended needs this {}, perhaps another token's if it was shared; try again later",
                    T::NAME
                )));
            }
            connection.execute("DELETE FROM uploads WHERE object = ?", [&object])?;
            Ok(object)
        };
        self.discard([self.database.write(delete).await?]).await;
        Ok(())
    }
}
