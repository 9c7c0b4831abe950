//! `graphhost info`.

use bytesize::ByteSize;
use clap::Args;
use graphhost_export::grouped;
use graphhost_job::{Degrees, Error, Info, Input};

use crate::display::{self, aligned};
use crate::flags::{InputFlags, SessionFlags};

/// Show how a graph is read, and what it holds
#[derive(Args)]
pub struct InfoArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    session: SessionFlags,
}

pub fn run(args: InfoArgs) -> Result<(), Error> {
    let (session, display) = args.session.start()?;
    let info = Input::try_from(args.input)?.describe(&session, display.without_summary())?;
    display::clear();
    if args.json { crate::print_json(&info) } else { crate::print(&describe(&info)) }
}

fn describe(info: &Info) -> String {
    let count = |count: usize| grouped(count as u64);
    let list = |items: Vec<String>| (!items.is_empty()).then(|| items.join(", "));
    let degrees = info.degrees.as_ref().map(|Degrees { min, median, mean, max, max_id }| {
        let [min, median, max] = [min, median, max].map(|&degree| grouped(degree.into()));
        format!("min {min}, median {median}, mean {mean:.1}, max {max} (at {max_id:?})")
    });
    let vertex_columns = info.vertex_columns.iter().map(|column| format!("{} ({})", column.name, column.kind));
    let facts = [
        ("format", Some(info.format.to_owned())),
        ("files", (info.files > 1).then(|| count(info.files))),
        ("vertices", Some(count(info.vertices))),
        ("edges", Some(count(info.edges))),
        ("direction", Some(if info.directed { "directed" } else { "undirected" }.into())),
        ("ids", Some(info.ids.into())),
        ("weights", Some(info.weights.clone().unwrap_or_else(|| "none".into()))),
        ("edge columns", list(info.edge_columns.clone())),
        ("vertex columns", list(vertex_columns.collect())),
        ("self-loops", Some(count(info.self_loops))),
        ("repeated edges", Some(count(info.repeated_edges))),
        ("isolated vertices", Some(count(info.isolated_vertices))),
        ("degree", degrees),
        ("memory", Some(format!("about {} for pagerank", ByteSize(info.estimated_memory_bytes as u64)))),
    ];
    let facts = facts.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?]));
    aligned("", facts.chain(info.notes.iter().map(|note| ["note".to_owned(), note.clone()])))
}
