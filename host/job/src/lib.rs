//! The embedding API: one job description, one path to a result.
//!
//! Describe a [`Job`], a [`Check`] or a [`Convert`], start a [`Session`] for its threads and its budget, and run it.
//! For a graph that is already in memory, [`Algorithm::prepare`] it and [`Algorithm::compute`].

mod algorithm;
mod check;
mod checkpoint;
mod compute;
mod convert;
mod destination;
mod gzip;
mod info;
mod input;
mod load;
mod output;
mod plan;
mod run;
mod session;
mod staged;
mod stats;
mod store;
mod stored;
mod watcher;

pub use algorithm::{Algorithm, Prepared, read_list};
pub use check::{Check, Checked, Finding, Variation};
pub use checkpoint::{CheckpointFolder, CheckpointStats, Checkpoints};
pub use compute::{Computed, Extras, Limits, Settings};
pub use convert::{Convert, Converted};
pub use destination::Destination;
pub use graphhost_answer::{Carry, Error, Excerpt, Part, Selection};
pub use graphhost_engine::{Aggregate, Progress, Results, Visit};
pub use graphhost_stores as stores;
pub use info::{ColumnInfo, Degrees, Info};
pub use input::Input;
pub use load::{InputFiles, Place, Source};
pub use output::Output;
pub use plan::Plan;
pub use run::{Job, Report};
pub use session::{Resources, Session, default_memory, user_cache};
pub use staged::{Staged, commit, exit_discarding_outputs};
pub use stats::Stats;
pub use store::{failure as store_failure, for_store};
pub use stored::{Imported, StoredGraph, StoredJob, StoredResult};
pub use watcher::{Observer, Phase, Watcher};
