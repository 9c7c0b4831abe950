//! What the server and its clients say to each other. The OpenAPI document is made from these types.

mod content;
mod event;
mod flags;
mod job;
mod quantity;
mod query;
mod resource;
mod store;

pub use content::{Fingerprint, algorithm_id, graph_id};
pub use event::{Event, Loaded, Phase, Progress};
pub use flags::InputFlags;
pub use job::{ErrorKind, Job, JobRequest, Standing, State};
pub use quantity::{Size, Time, parse_duration, parse_size};
pub use query::{JobsQuery, Order, Part, Pick, ResultQuery, SubgraphQuery, WaitQuery};
pub use resource::{Account, Algorithm, Graph, Problem, Quota};
pub use store::{ExportRequest, Exported, ImportRequest, StoreInfo};

/// Where the API is on a server.
pub const ROOT: &str = "/api/v1";

/// The variable that holds a token, for the server and for its clients.
pub const TOKEN_VARIABLE: &str = "GRAPHHOST_TOKEN";
