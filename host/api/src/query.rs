//! The queries about jobs and their results.

mod meaning;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::State;

/// Which jobs to list, newest first.
#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct JobsQuery {
    /// Only those in this state.
    #[param(inline)]
    pub state: Option<State>,
    /// Only those older than the job with this id.
    pub before: Option<String>,
    /// The most jobs: by default 100, and at most 1,000.
    pub limit: Option<usize>,
}

/// How long to wait for a job.
#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WaitQuery {
    /// Answer when the job has ended, or after this long, such as `30s`.
    #[param(value_type = Option<String>)]
    pub wait: Option<crate::Time>,
}

/// One of a job's tables.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs)]
pub enum Part {
    Vertices,
    Edges,
    Aggregators,
}

/// Which end comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs)]
pub enum Order {
    Asc,
    Desc,
}

/// What to download of a result. Rows are filtered, then ordered, then paged.
#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ResultQuery {
    /// Any format of `--output-format`. The default is `csv`.
    pub format: Option<String>,
    /// The table. The default is `vertices`.
    #[param(inline)]
    pub part: Option<Part>,
    /// Only this vertex, or these if it is a comma-separated list and no id. It may be repeated.
    #[serde(alias = "ids")]
    #[param(required = false)]
    pub id: Vec<String>,
    /// Only the best so many rows, best first, as with `--top`.
    pub top: Option<usize>,
    /// Order by this column instead.
    pub sort: Option<String>,
    /// Which way to sort. The default is `asc`.
    #[param(inline)]
    pub order: Option<Order>,
    /// Pass over so many rows.
    pub offset: Option<usize>,
    /// The most rows after those.
    pub limit: Option<usize>,
    /// The vertex columns to add: their names, `all` or `none`.
    #[param(required = false)]
    pub carry: Vec<String>,
}

/// How to choose vertices, if not around some.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pick {
    /// The best by the result or, with no job, those with the most edges.
    Top,
    /// The ends of random edges.
    Sample,
}

/// Which part of a graph to draw.
#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query, rename_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub struct SubgraphQuery {
    /// The neighbourhood of this vertex. It may be repeated.
    #[param(required = false)]
    pub around: Vec<String>,
    /// How far that reaches, along edges either way. The default is 1.
    pub hops: Option<u32>,
    /// How to choose without `around`. The default is `top`.
    #[param(inline)]
    pub pick: Option<Pick>,
    /// The source of a sample's randomness.
    pub seed: Option<u64>,
    /// The most vertices: by default 500, and at most 50,000.
    pub limit: Option<usize>,
    /// The most edges: by default ten for each of those, and at most 500,000.
    pub edge_limit: Option<usize>,
}
