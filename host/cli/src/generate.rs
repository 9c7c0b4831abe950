//! `graphhost generate`: synthetic graphs, as edge lists.

use std::io::Write;
use std::num::{NonZeroU32, NonZeroUsize};
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use graphhost_graph::Budget;
use graphhost_graph::generate::{GenerateError, Generator, Recipe, Shape};
use graphhost_job::{Destination, Error, Resources, Session, commit};
use rayon::prelude::*;

/// The rows that one thread formats at a time.
const CHUNK_ROWS: u64 = 1 << 14;

/// Write a synthetic graph as an edge list
#[derive(Args, Debug)]
#[command(subcommand_value_name = "KIND", subcommand_help_heading = "Kinds")]
pub struct GenerateArgs {
    #[command(subcommand)]
    kind: Kind,
    /// The file to write: .csv and .tsv get a header, and any other is separated by blanks
    #[arg(long, short, global = true, value_name = "DEST", default_value = "-")]
    output: PathBuf,
    /// The same seed gives the same bytes
    #[arg(long, global = true, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Give out ids and list rows in random order, as kronecker and uniform always do
    #[arg(long, global = true)]
    shuffle: bool,
    /// Drop self-loops and repeats in either direction, and leave no id unused (8 bytes of memory an edge)
    #[arg(long, global = true)]
    simple: bool,
    /// Add a column of whole weights, drawn evenly from 1 to MAX [default: 255]
    #[arg(long, global = true, value_name = "MAX", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "255")]
    weighted: Option<NonZeroU32>,
    /// The number of threads, which does not change the output [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand, Clone, Copy, Debug)]
enum Kind {
    /// Graph500's graph, with a few hubs and many small vertices
    Kronecker {
        /// Draw from 2^N ids
        #[arg(long, value_name = "N", default_value_t = 16)]
        scale: u32,
        /// Edges per id
        #[arg(long, value_name = "N", default_value_t = 16)]
        edge_factor: u32,
    },
    /// Edges between evenly drawn vertices
    Uniform {
        #[command(flatten)]
        size: Size,
        /// The number of edges [default: 16 per vertex]
        #[arg(long, value_name = "N")]
        edges: Option<u64>,
    },
    /// A lattice, which stands in for a road network
    Grid {
        /// Vertices in a row
        #[arg(long, value_name = "N", default_value_t = 100)]
        width: u32,
        /// Vertices in a column [default: the width]
        #[arg(long, value_name = "N")]
        height: Option<u32>,
    },
    /// A chain
    Path(Size),
    /// A ring
    Cycle(Size),
    /// One vertex that leads to all others
    Star(Size),
    /// A binary tree
    Tree(Size),
    /// One edge for each pair of vertices
    Complete(Size),
}

#[derive(Args, Clone, Copy, Debug)]
struct Size {
    /// The number of vertices
    #[arg(long, value_name = "N", default_value_t = 1000)]
    vertices: u32,
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Kronecker { scale, edge_factor } => Self::Kronecker { scale, edge_factor },
            Kind::Uniform { size: Size { vertices }, edges } => {
                Self::Uniform { vertices, edges: edges.unwrap_or(16 * u64::from(vertices)) }
            }
            Kind::Grid { width, height } => Self::Grid { width, height: height.unwrap_or(width) },
            Kind::Path(size) => Self::Path(size.vertices),
            Kind::Cycle(size) => Self::Cycle(size.vertices),
            Kind::Star(size) => Self::Star(size.vertices),
            Kind::Tree(size) => Self::Tree(size.vertices),
            Kind::Complete(size) => Self::Complete(size.vertices),
        }
    }
}

/// Writes the graph, whole or not at all.
pub fn run(args: &GenerateArgs) -> Result<(), Error> {
    let destination = Destination::new(&args.output)?;
    let separator = separator_for(Path::new(&destination.to_string()))?;
    let session = Session::start(Resources { threads: args.threads, ..Resources::default() })?;
    let &GenerateArgs { kind, seed, shuffle, simple, weighted: max_weight, .. } = args;
    let recipe = Recipe { shape: kind.into(), seed, shuffle, simple, max_weight };
    session.install(|| {
        let generator = Generator::new(recipe, session.budget()).map_err(|error| match error {
            GenerateError::Stopped(stop) => stop.into(),
            other => Error::Usage(other.to_string()),
        })?;
        commit(&[destination.stage(|out| {
            if separator != b' ' {
                let names = &["source", "target", "weight"][..2 + usize::from(max_weight.is_some())];
                writeln!(out, "{}", names.join(&char::from(separator).to_string()))?;
            }
            write_rows(&generator, separator, session.budget(), out)
        })?])
    })
}

/// Refuses a name under which the rows would later be taken for another format.
fn separator_for(path: &Path) -> Result<u8, Error> {
    match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some("csv") => Ok(b','),
        Some("tsv") => Ok(b'\t'),
        None | Some("txt" | "e" | "el" | "wel" | "edges" | "edgelist") => Ok(b' '),
        Some(other) => Err(Error::Usage(format!(
            "generate writes .csv, .tsv and .txt, not .{other}; for another format, pipe it into \
             `graphhost convert --input - --output {}`",
            path.display()
        ))),
    }
}

fn write_rows(generator: &Generator, separator: u8, budget: &Budget, out: &mut dyn Write) -> Result<(), Error> {
    let rows = generator.rows();
    let mut chunks = (0..rows).step_by(CHUNK_ROWS as usize).map(|start| start..rows.min(start + CHUNK_ROWS));
    loop {
        let wave: Vec<Range<u64>> = chunks.by_ref().take(16 * rayon::current_num_threads()).collect();
        if wave.is_empty() {
            return Ok(());
        }
        let texts: Vec<Vec<u8>> = wave.into_par_iter().map(|rows| text_of(generator, rows, separator)).collect();
        texts.iter().try_for_each(|text| out.write_all(text))?;
        budget.check()?;
    }
}

fn text_of(generator: &Generator, rows: Range<u64>, separator: u8) -> Vec<u8> {
    let edges = generator.edges(rows);
    let (mut text, mut digits) = (Vec::with_capacity(20 * edges.len()), itoa::Buffer::new());
    for edge in edges {
        text.extend_from_slice(digits.format(edge.source).as_bytes());
        for field in [edge.target].into_iter().chain(edge.weight) {
            text.push(separator);
            text.extend_from_slice(digits.format(field).as_bytes());
        }
        text.push(b'\n');
    }
    text
}
