//! `graphhost convert`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use graphhost_export::Format;
use graphhost_job::{Convert, Converted, Error};

use crate::display::seconds;
use crate::flags::{InputFlags, SessionFlags, output_format};
use crate::stores::StoreOutputFlags;

/// Write a graph in another format, or to a store
#[derive(Args)]
pub struct ConvertArgs {
    /// The file or table to write, or - for standard output
    #[arg(long, short, value_name = "DEST", required_unless_present = "output_schema")]
    output: Option<PathBuf>,
    /// The output's format [default: from its extension, or csv]
    #[arg(long, value_name = "F", value_parser = output_format(Format::holds_graphs))]
    output_format: Option<Format>,
    /// Also write a table of the vertices, with their columns and any ids that the format replaces
    #[arg(long, value_name = "DEST")]
    output_vertices: Option<PathBuf>,
    /// Leave out what the format cannot hold, instead of refusing
    #[arg(long)]
    lossy: bool,
    /// The algorithms that a .ghg file is ready for, with their edge columns, or none [default: pagerank,bfs,sssp]
    #[arg(long, value_name = "ALGO", value_delimiter = ',')]
    prepare: Option<Vec<String>>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    stores: StoreOutputFlags,
    #[command(flatten)]
    session: SessionFlags,
}

pub fn run(args: ConvertArgs) -> Result<(), Error> {
    let started = Instant::now();
    let ConvertArgs { output, output_format, output_vertices, lossy, prepare, mut input, stores, session } = args;
    let prepare = prepare.map(|names| names.into_iter().filter(|name| name != "none").collect());
    let ((session, display), write_mode) = (session.start()?, stores.write_mode);
    let output = stores.output(output, output_format, &mut input.records)?.expect("one of its flags is required");
    let convert = Convert { input: input.try_into()?, output, output_vertices, write_mode, lossy, prepare };
    let Converted { format, notes } = convert.run(&session, display.clone())?;
    display.summarise(&format!("Wrote it as {format}, in {}", seconds(started.elapsed().as_secs_f64())));
    display.note(&notes);
    Ok(())
}
