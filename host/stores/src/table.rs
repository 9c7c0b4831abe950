//! Tables that a URL names.

mod fields;
mod output;
mod snapshot;

use std::any::Any;
use std::sync::{Arc, Mutex};

use graphhost_formats::Rows;
use graphhost_graph::{Budget, lock};

pub(crate) use self::fields::Fields;
pub(crate) use self::output::Writing;
pub use self::output::{Pending, TableOutput, WriteMode};
pub use self::snapshot::write_snapshot;
use crate::{Address, Error, Kind, Result};

/// More connections would burden a server more than they help.
const MOST_PARTS: usize = 8;

/// Where rows have no fixed columns or types, so many of the first tell what they are.
pub(crate) const SAMPLE_ROWS: usize = 1000;

/// What a table's rows stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// A vertex each, under its id.
    Vertices,
    /// An edge each, or anything else without an id.
    Edges,
}

/// Opens the tables of one graph. Those in one database are read as they were at one moment, where it can do that.
pub struct Tables {
    budget: Budget,
    databases: Mutex<Vec<(Address, Arc<dyn Any + Send + Sync>)>>,
}

impl Tables {
    /// What the reading has to hold is charged to the budget.
    pub fn new(budget: &Budget) -> Self {
        Self { budget: budget.clone(), databases: Mutex::default() }
    }

    /// Connects, and finds the table's columns. It has as many parts as suit the current rayon pool.
    pub fn open(&self, address: &Address, holds: Holds) -> Result<Box<dyn Rows>> {
        let open = || match address.kind() {
            #[cfg(feature = "postgres")]
            Kind::Postgres => crate::postgres::rows(self.shared(address, crate::sql::Snapshot::begin)?, address),
            #[cfg(feature = "sqlite")]
            Kind::Sqlite => crate::sqlite::rows(self.shared(address, crate::sql::Snapshot::begin)?, address),
            #[cfg(feature = "redis")]
            Kind::Redis => crate::redis::rows(address, holds, &self.budget),
            #[cfg(feature = "mongodb")]
            Kind::MongoDb => {
                crate::mongodb::rows(self.shared(address, crate::mongodb::Server::frozen)?, address, holds)
            }
            other => Err(Error::not_built(other.name())),
        };
        open().map_err(|error| error.at(address))
    }

    fn shared<T: Any + Send + Sync>(&self, address: &Address, connect: fn(&Address) -> Result<T>) -> Result<Arc<T>> {
        let databases = &mut *lock(&self.databases);
        let known = databases.iter().find(|(other, _)| other.has_database_of(address));
        if let Some(Ok(known)) = known.map(|(_, database)| database.clone().downcast()) {
            return Ok(known);
        }
        let database = Arc::new(connect(address)?);
        databases.push((address.clone(), database.clone()));
        Ok(database)
    }
}

/// How many parts of a large table to read at once.
pub(crate) fn parallel_parts() -> usize {
    rayon::current_num_threads().min(MOST_PARTS)
}
