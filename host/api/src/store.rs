//! The databases that a server offers.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Part;

/// A database that the operator has named.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StoreInfo {
    /// Its name.
    pub name: String,
    /// `postgres`, `sqlite`, `redis` or `mongodb`.
    pub kind: String,
    /// Whether results may be written to it.
    pub writable: bool,
    /// Whether a request names a table in it. Otherwise it is one table or one query.
    pub has_tables: bool,
}

/// Which tables of a store make a graph.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ImportRequest {
    /// The table or collection of the edges.
    pub table: Option<String>,
    /// That of the vertices and their columns.
    pub vertex_table: Option<String>,
}

/// Where a result is to go.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportRequest {
    /// The name of a store that is writable.
    pub store: String,
    /// The table or collection.
    pub table: Option<String>,
    /// `create`, which is the default and refuses a table that exists, `upsert` or `replace`.
    pub write_mode: Option<String>,
    /// Which of the job's tables. The default is `vertices`.
    pub part: Option<Part>,
    /// Only the best so many rows.
    pub top: Option<usize>,
    /// The vertex columns to add: their names, `all` or `none`.
    #[serde(default)]
    pub carry: Vec<String>,
}

/// What was written to a store.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Exported {
    /// The number of rows.
    pub rows: usize,
}
