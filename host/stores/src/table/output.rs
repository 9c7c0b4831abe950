//! Writing a table, which appears when it is committed.

use std::str::FromStr;

use graphhost_export::Sheet;
use graphhost_graph::{Budget, Cell};

use crate::{Address, Error, Holds, Kind, Result};

/// What to do about a table that exists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WriteMode {
    /// Refuse.
    #[default]
    Create,
    /// Set these columns in the rows that have these ids, add the other rows, and leave all else.
    Upsert,
    /// Put the new rows in place of all that it has.
    Replace,
}

impl WriteMode {
    /// Their names.
    pub const NAMES: [&str; 3] = ["create", "upsert", "replace"];

    pub(crate) fn allows(self, exists: bool) -> Result<()> {
        match exists && self == Self::Create {
            true => Err(Error::usage("it exists already; pass --write-mode upsert or --write-mode replace")),
            false => Ok(()),
        }
    }
}

impl FromStr for WriteMode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut named = Self::NAMES.into_iter().zip([Self::Create, Self::Upsert, Self::Replace]);
        named
            .find(|(known, _)| *known == name)
            .map(|(_, mode)| mode)
            .ok_or("the write mode is create, upsert or replace".into())
    }
}

/// What is written but not yet in place. Dropping it discards as much as the store allows.
#[must_use]
pub struct Pending(Box<dyn FnOnce() -> Result<()> + Send>);

impl Pending {
    pub(crate) fn new(name: impl ToString, commit: impl FnOnce() -> Result<()> + Send + 'static) -> Self {
        let name = name.to_string();
        Self(Box::new(move || commit().map_err(|error| error.at(name))))
    }

    /// Puts it in place.
    pub fn commit(self) -> Result<()> {
        self.0()
    }
}

/// A table that is to be written.
#[derive(Clone, Debug)]
pub struct TableOutput {
    /// Where it is.
    pub address: Address,
    /// What to do if it exists.
    pub mode: WriteMode,
    /// What its rows stand for. The first column of vertices is their ids.
    pub holds: Holds,
}

/// A table on its way to a back end.
#[derive(Clone, Copy)]
pub(crate) struct Writing<'a> {
    pub output: &'a TableOutput,
    pub sheet: &'a Sheet<'a>,
    budget: &'a Budget,
}

impl TableOutput {
    /// Fails unless the store can be reached and the mode allows the write. It changes nothing.
    pub fn check(&self) -> Result<()> {
        let exists = || match self.address.kind() {
            _ if self.mode == WriteMode::Upsert && self.holds != Holds::Vertices => {
                Err(Error::usage("only rows of vertices have an id to upsert by; pass --write-mode create or replace"))
            }
            #[cfg(feature = "postgres")]
            Kind::Postgres => crate::postgres::exists(&self.address),
            #[cfg(feature = "sqlite")]
            Kind::Sqlite => crate::sqlite::exists(&self.address),
            #[cfg(feature = "redis")]
            Kind::Redis => crate::redis::exists(&self.address),
            #[cfg(feature = "mongodb")]
            Kind::MongoDb => crate::mongodb::exists(&self.address),
            other => Err(Error::not_built(other.name())),
        };
        exists().and_then(|exists| self.mode.allows(exists)).map_err(|error| error.at(&self.address))
    }

    /// Sends the rows, after a [`check`](Self::check).
    pub fn stage(&self, sheet: &Sheet, budget: &Budget) -> Result<Pending> {
        let writing = Writing { output: self, sheet, budget };
        let staged = match self.address.kind() {
            #[cfg(feature = "postgres")]
            Kind::Postgres => crate::postgres::stage(writing),
            #[cfg(feature = "sqlite")]
            Kind::Sqlite => crate::sqlite::stage(writing),
            #[cfg(feature = "redis")]
            Kind::Redis => crate::redis::stage(writing),
            #[cfg(feature = "mongodb")]
            Kind::MongoDb => crate::mongodb::stage(writing),
            other => Err(Error::not_built(other.name())),
        };
        staged.map_err(|error| error.at(&self.address))
    }
}

impl<'a> Writing<'a> {
    /// The names of the columns, of which the URL's `key` may give that of the ids.
    pub fn headings(self) -> Vec<&'a str> {
        let key = self.output.address.param("key").filter(|_| self.output.holds == Holds::Vertices);
        key.into_iter().chain(self.sheet.headings().skip(key.iter().len())).collect()
    }

    pub fn each_row(self, take: impl FnMut(&[Cell]) -> Result<()>) -> Result<()> {
        self.sheet.each_row(self.budget, take)
    }
}
