//! Bytes to graphs, in every input format.
//!
//! This crate has no file system: an [`Input`] is a named stream. With its default features it runs on
//! `wasm32-unknown-unknown`. Its parallel loops run on the caller's rayon pool.

mod attributed;
#[cfg(feature = "avro")]
mod avro;
mod batch;
mod blocks;
#[cfg(feature = "columnar")]
mod columnar;
mod error;
mod fixed;
mod format;
mod ghg;
mod giraph;
mod input;
mod json;
mod lines;
mod number;
mod numbered;
mod options;
mod read;
mod repeats;
mod rows;
mod sink;
mod summary;
mod table;
#[cfg(test)]
mod tests;
mod wanted;

pub use attributed::{MAX_ATTRIBUTES, MAX_DEPTH};
pub use batch::MAX_ID_BYTES;
pub use blocks::MAX_LINE_BYTES;
pub use error::{InputError, shown};
pub use format::Format;
pub use ghg::{ResultFile, USUAL_VIEW, pour_ghg, write_ghg};
pub use input::Input;
pub use options::{
    ColumnChoice, ColumnRef, Comment, Decimal, Duplicates, Encoding, InputOptions, Separator, Spelled, WeightColumn,
    WeightUse,
};
pub use read::read;
pub use rows::{Heading, Row, Rows, TakeRow, number_or_text, recycled};
use sink::Sink;
pub use summary::Summary;
pub use table::preview;
#[cfg(feature = "fuzzing")]
pub use table::probe::probe_table;
pub use wanted::{Needs, Property};
