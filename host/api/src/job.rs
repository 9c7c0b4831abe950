//! Asking for a job, and how it stands.

use std::collections::BTreeMap;
use std::num::{NonZeroU64, NonZeroUsize};

use graphhost_formats::ColumnChoice;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::flags::parsed;
use crate::{Progress, Size, Time};

/// One run of one algorithm on one graph.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct JobRequest {
    /// The id of an algorithm, or the name of a bundled one.
    pub algorithm: String,
    /// The id of a graph.
    pub graph: String,
    /// Each parameter's value: a text, a number, true or false, or for a list of vertices an array.
    #[serde(default)]
    pub params: BTreeMap<String, Value>,
    /// What a parameter's `@NAME` stands for: ids, one a line.
    #[serde(default)]
    pub lists: BTreeMap<String, String>,
    /// `NAME=C`: the column of one of the algorithm's inputs.
    #[serde(default)]
    pub columns: Vec<String>,
    /// The source of the algorithm's randomness.
    #[serde(default)]
    pub seed: u64,
    /// Whether to keep the algorithm's result for each edge, if it has one. By default it is kept.
    pub edge_results: Option<bool>,
    /// Keep the edges with the result, so that GraphML and GEXF can be written whatever becomes of the graph.
    #[serde(default)]
    pub keep_edges: bool,
    /// The id of a vertex whose every superstep is told in the events.
    pub trace: Option<String>,
    /// Fail if the algorithm needs more supersteps.
    pub max_supersteps: Option<u64>,
    /// Succeed, with the result so far, after so many supersteps.
    #[schema(value_type = Option<u64>, minimum = 1)]
    pub stop_after: Option<NonZeroU64>,
    /// Fail after running for this long, or at the server's own limit if that is sooner.
    pub timeout: Option<Time>,
    /// The time for one call into the algorithm.
    pub call_timeout: Option<Time>,
    /// The memory budget. The default grows with the graph.
    pub memory: Option<Size>,
    /// The most threads, which do not change the result.
    #[schema(value_type = Option<usize>, minimum = 1)]
    pub threads: Option<NonZeroUsize>,
}

impl JobRequest {
    /// The parameters as the command line has them. A null is no value.
    pub fn given_params(&self) -> Result<Vec<(String, String)>, String> {
        let mut given = Vec::new();
        for (name, value) in self.params.iter().filter(|(_, value)| !value.is_null()) {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            if values.is_empty() {
                return Err(format!("the parameter `{name}` is an empty list"));
            }
            for value in values {
                given.push(match value {
                    Value::String(text) => (name.clone(), text.clone()),
                    Value::Number(_) | Value::Bool(_) => (name.clone(), value.to_string()),
                    _ => {
                        return Err(format!(
                            "the parameter `{name}` must be a text, a number, true, false or a list of them"
                        ));
                    }
                });
            }
        }
        Ok(given)
    }

    /// What `@name` stands for. It is never a file on the server.
    pub fn list(&self, name: &str) -> Result<String, String> {
        self.lists.get(name).cloned().ok_or_else(|| "the request has no such list, and a server reads no files".into())
    }

    /// The choices of columns.
    pub fn column_choices(&self) -> Result<Vec<ColumnChoice>, String> {
        parsed("columns", &self.columns)
    }
}

/// Where a job is in its life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs)]
pub enum State {
    #[default]
    Queued,
    Running,
    Succeeded,
    Failed,
    Cancelled,
}

impl State {
    /// Whether it will not change again.
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }

    /// As it is in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }
}

/// Whose fault a failure is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The parameters or the graph do not suit the algorithm. The command line exits with 2.
    Usage,
    /// The run failed or reached a limit. The command line exits with 1.
    Run,
}

/// A job's state and, if it failed, why.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Standing {
    /// Where it is in its life.
    pub state: State,
    /// The command line's message. It may quote the algorithm or the graph.
    pub error: Option<String>,
    /// Whose fault that is.
    pub error_kind: Option<ErrorKind>,
}

/// A job.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Job {
    /// Its id.
    pub id: String,
    /// Where it is in its life.
    pub state: State,
    /// Why it failed, in the command line's words.
    pub error: Option<String>,
    /// Whose fault that is.
    pub error_kind: Option<ErrorKind>,
    /// The algorithm, as the request named it.
    pub algorithm: String,
    /// The id of the graph.
    pub graph: String,
    /// The request's parameters, unless they take over 4 KiB.
    #[schema(value_type = Option<Object>)]
    pub params: Option<Box<RawValue>>,
    /// Its memory budget, in bytes.
    pub memory: usize,
    /// How far it has come, while it runs.
    pub progress: Option<Progress>,
    /// What `--stats` writes, once it has succeeded. A list of jobs leaves this out.
    #[schema(value_type = Option<Object>)]
    pub stats: Option<Box<RawValue>>,
    /// When it was asked for, as in RFC 3339.
    pub submitted_at: String,
    /// When it last began to run.
    pub started_at: Option<String>,
    /// When it ended.
    pub finished_at: Option<String>,
    /// When it will be deleted, if the server lets results expire.
    pub expires_at: Option<String>,
}
