//! Results and graphs to bytes.
//!
//! Every writer takes a [`Sheet`], which is a table borrowed from a result or a graph, and any
//! [`Write`](std::io::Write). Nothing here touches the file system, and with its default features
//! the crate runs on `wasm32-unknown-unknown`. The bytes never depend on the number of threads.

#[cfg(feature = "avro")]
mod avro;
mod cell;
#[cfg(feature = "columnar")]
mod columnar;
mod delimited;
mod format;
mod graph;
mod json;
mod list;
mod rank;
mod sheet;
mod terminal;
mod text;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::io::{self, Write};

use graphhost_graph::{Budget, Stop};

#[cfg(feature = "avro")]
pub use avro::{AvroField, write_avro};
pub use format::Format;
pub use graph::{Conversion, EdgeList, Loss, write_attributed};
pub use rank::{Best, top_rows};
pub use sheet::{IdType, Sheet};
pub use terminal::{grouped, printable};
pub use text::spell;

/// Where a writer puts its bytes. It should be buffered.
pub type Out<'a> = &'a mut (dyn Write + Send);

/// Why something was not written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The format cannot hold what it was given.
    #[error("{0}")]
    Unfit(String),
    /// The bytes were not taken.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The job reached a limit or was cancelled.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

/// Writes a sheet in a format that [is a table](Format::is_table).
pub fn write_sheet(sheet: &Sheet, format: Format, out: Out, budget: &Budget) -> Result<(), Error> {
    format.check_rows(sheet.len())?;
    let _room = sheet.reserve_room(budget)?;
    match format {
        Format::Csv => delimited::write(sheet, b',', out, budget),
        Format::Tsv => delimited::write(sheet, b'\t', out, budget),
        Format::Giraph => delimited::write_id_with_value(sheet, out, budget),
        Format::Json => json::write_array(sheet, out, budget),
        Format::Jsonl => json::write_lines(sheet, out, budget),
        Format::Table => terminal::write(sheet, out, budget),
        #[cfg(feature = "columnar")]
        Format::Parquet => columnar::write_parquet(sheet, out, budget),
        #[cfg(feature = "columnar")]
        Format::Arrow => columnar::write_arrow(sheet, out, budget),
        #[cfg(feature = "avro")]
        Format::Avro => avro::write_sheet(sheet, out, budget),
        #[cfg(feature = "xlsx")]
        Format::Xlsx => xlsx::write(sheet, out, budget),
        _ => Err(Error::Unfit(format!("this build cannot write a table as {format}"))),
    }
}
