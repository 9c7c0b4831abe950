//! The algorithms and graphs that a token can use, and taking in new ones.

mod algorithms;
mod graphs;

pub use self::algorithms::{AlgorithmDetails, Bundled};
pub use self::graphs::{GraphDetails, GraphFiles, UploadedFile};
