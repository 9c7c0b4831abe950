//! The databases that an operator offers. Requests know them only by name.

use std::collections::BTreeMap;
use std::path::Path;

use axum::http::StatusCode;
use graphhost_api::StoreInfo;
use graphhost_formats::{InputError, shown};
use graphhost_job::stores::{self, Address};
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::store::Caller;

const LONGEST_TABLE_NAME: usize = 255;

/// A database, or one table or query in it.
#[derive(Clone, Debug)]
pub struct NamedStore {
    name: String,
    address: Address,
    writable: bool,
    tokens: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    url: String,
    #[serde(default)]
    writable: bool,
    tokens: Option<Vec<String>>,
}

/// One table of a store.
pub(crate) struct Table {
    pub address: Address,
    /// What a token is told that it is.
    pub name: String,
}

impl NamedStore {
    /// Reads the operator's file. No error quotes a line of it.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let bad = |cause: String| Error::bad(format!("{}: {cause}", path.display()));
        let text = std::fs::read_to_string(path).map_err(|error| bad(format!("cannot be read: {error}")))?;
        let entries: BTreeMap<String, Entry> = toml::from_str(&text).map_err(|error| {
            let line = 1 + error.span().map_or(0, |span| text[..span.start].matches('\n').count());
            bad(format!("line {line} is not valid; each [NAME] has a url, and may have writable and tokens"))
        })?;
        let store = |(name, Entry { url, writable, tokens }): (String, Entry)| match Address::parse(&url) {
            _ if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) => {
                Err(bad("a store's name has only letters, digits, - and _".into()))
            }
            Ok(address) if address.kind().holds_files() => Err(bad(format!("{name} is no database"))),
            Ok(address) => Ok(Self { name, address, writable, tokens }),
            Err(error) => Err(bad(format!("{name}: {error}"))),
        };
        entries.into_iter().map(store).collect()
    }

    pub(crate) fn is_for(&self, caller: &Caller) -> bool {
        caller.is_operator() || self.tokens.as_ref().is_none_or(|names| names.iter().any(|name| **name == *caller.name))
    }

    pub(crate) fn find<'a>(all: &'a [Self], caller: &Caller, name: &str) -> Result<&'a Self> {
        all.iter().find(|store| store.name == name && store.is_for(caller)).ok_or_else(|| Error::missing("store", name))
    }

    pub(crate) fn info(&self) -> StoreInfo {
        let (name, kind) = (self.name.clone(), self.address.kind().name().into());
        StoreInfo { name, kind, writable: self.writable, has_tables: !self.address.names_rows() }
    }

    pub(crate) fn table(&self, table: Option<&str>) -> Result<Table> {
        let Self { name, address, .. } = self;
        match (table, address.names_rows()) {
            (None, true) => Ok(Table { address: address.clone(), name: name.clone() }),
            (Some(table), false) if table.len() <= LONGEST_TABLE_NAME => {
                Ok(Table { address: address.clone().with("table", table), name: format!("{name}/{table}") })
            }
            (Some(_), true) => Err(Error::bad(format!("the store {} is one table; name none", shown(name)))),
            _ => Err(Error::bad(format!(
                "name one of the tables of {}, in up to {LONGEST_TABLE_NAME} bytes",
                shown(name)
            ))),
        }
    }

    pub(crate) fn writable_table(&self, table: Option<&str>) -> Result<Table> {
        match self.writable {
            true => self.table(table),
            false => {
                Err(Error::new(StatusCode::FORBIDDEN, format!("the store {} is only for reading", shown(&self.name))))
            }
        }
    }
}

impl Table {
    /// The error under the table's name, so that it tells nobody the URL.
    pub fn failure(&self, error: stores::Error) -> Error {
        let error = InputError::from(error.at(&self.address));
        let message = error.to_string().replace(&self.address.to_string(), &self.name);
        match error.stop() {
            Some(stop) => graphhost_job::Error::from(stop.clone()).into(),
            None if error.is_outage() => {
                tracing::warn!(error = ?message, "a store failed");
                Error::new(
                    StatusCode::BAD_GATEWAY,
                    format!("{}: the store failed; the server's log says how", self.name),
                )
            }
            None => Error::bad(message),
        }
    }
}
