//! Databases and object storage.
//!
//! There are three ways in. [`Tables`] and [`TableOutput`] read and write a table that an [`Address`] names.
//! [`Object`] is a file in S3 or HDFS. A [`DataStore`] maps keys to the records of one [`Schema`], which
//! [`Records`] reads as a graph and [`RecordOutput`] fills with one; [`Gora`] opens one from Gora's three files.
//!
//! Each driver is behind a feature. Every call blocks, and none may be made from an asynchronous task.

// With only some drivers, parts of what they share have no user.
#![cfg_attr(not(feature = "all"), allow(dead_code, unused_imports, unused_variables))]

mod address;
mod avro;
mod changes;
pub mod conformance;
mod error;
mod gora;
mod graph;
mod memory;
#[cfg(feature = "mongodb")]
mod mongodb;
#[cfg(feature = "network")]
mod network;
mod objects;
#[cfg(feature = "postgres")]
mod postgres;
mod query;
#[cfg(feature = "redis")]
mod redis;
mod schema;
mod sql;
#[cfg(feature = "sqlite")]
mod sqlite;
mod store;
mod table;
mod value;

pub use address::{Address, Kind, redacted};
pub use avro::AvroStore;
pub use error::{Error, Result};
pub use gora::Gora;
pub use graph::{RecordOutput, Records};
pub use memory::MemoryStore;
pub use objects::{Object, Upload};
pub use query::{Comparison, Filter, KeyRange, Query};
pub use schema::{Field, Schema, Type};
pub use store::{DataStore, Visit};
pub use table::{Holds, Pending, TableOutput, Tables, WriteMode, write_snapshot};
pub use value::{Key, KeyKind, Record, Value};
