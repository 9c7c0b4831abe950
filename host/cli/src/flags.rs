//! The flags that several commands share.

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, StringValueParser, TypedValueParser};
use clap::{Arg, Args, Command, value_parser};
use graphhost_api::{parse_duration, parse_size};
use graphhost_formats::{
    ColumnChoice, ColumnRef, Comment, Decimal, Duplicates, Encoding, Format, InputOptions, Separator, WeightColumn,
};
use graphhost_job::{Error, Input, Resources, Session};

use crate::display::Display;
use crate::ending;
use crate::stores::RecordFlags;

pub const MAX_THREADS: i64 = 1024;

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// The edges: files, a folder, a glob, a store's URL, or - for standard input
    #[arg(long, short, required_unless_present = "schema", num_args = 1.., value_name = "SRC")]
    input: Vec<PathBuf>,
    /// Vertices and their columns: one id a line, or a table with an id column
    #[arg(long, num_args = 1.., value_name = "SRC")]
    vertices: Vec<PathBuf>,
    /// The input's format [default: from its extension or its first lines]
    #[arg(long, value_name = "F", value_parser = one_of::<Format>(Format::ALL.iter().map(|format| format.name())))]
    format: Option<Format>,
    /// Take every edge to run both ways
    #[arg(long)]
    undirected: bool,
    /// Turn every edge round
    #[arg(long)]
    reverse: bool,
    /// Drop self-loops and repeated edges
    #[arg(long)]
    simple: bool,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is an edge
    #[arg(long)]
    no_header: bool,
    /// What stands between fields: a character, tab or space
    #[arg(long, value_name = "CHAR")]
    separator: Option<Separator>,
    /// The decimal mark in numbers: . or ,
    #[arg(long, value_name = "CHAR")]
    decimal: Option<Decimal>,
    /// What starts a comment line
    #[arg(long, value_name = "CHAR|none")]
    comment: Option<Comment>,
    /// The text's encoding if it is not UTF-8, such as latin1
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// The column where edges start: a name, or a position from 1
    #[arg(long, value_name = "C")]
    source_column: Option<ColumnRef>,
    /// The column where edges end
    #[arg(long, value_name = "C")]
    target_column: Option<ColumnRef>,
    /// The column of weights [default: the one named weight]
    #[arg(long, value_name = "C|none")]
    weight_column: Option<WeightColumn>,
    /// The column of one of the algorithm's inputs [default: the one with its name]
    #[arg(long = "column", value_name = "NAME=C|none")]
    columns: Vec<ColumnChoice>,
    /// What to do with edges that have the same ends
    #[arg(long, value_name = "RULE", default_value = "keep")]
    #[arg(value_parser = one_of::<Duplicates>(["keep", "sum", "min", "max", "error"]))]
    duplicates: Duplicates,
    /// Count and pass over rows that cannot be read
    #[arg(long)]
    skip_bad_rows: bool,
    #[command(flatten)]
    pub records: RecordFlags,
}

impl TryFrom<InputFlags> for Input {
    type Error = Error;

    fn try_from(mut flags: InputFlags) -> Result<Self, Error> {
        let records = flags.records.open(&mut flags.input)?;
        let options = InputOptions {
            format: flags.format,
            undirected: flags.undirected,
            reverse: flags.reverse,
            simple: flags.simple,
            header: (flags.header || flags.no_header).then_some(flags.header),
            separator: flags.separator,
            decimal: flags.decimal,
            comment: flags.comment,
            encoding: flags.encoding,
            source_column: flags.source_column,
            target_column: flags.target_column,
            weight_column: flags.weight_column,
            columns: flags.columns,
            duplicates: flags.duplicates,
            skip_bad_rows: flags.skip_bad_rows,
        };
        Ok(Self { edges: flags.input, vertices: flags.vertices, records, options })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Resources")]
pub struct SessionFlags {
    /// The number of threads, which does not change the result [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
    /// The memory budget, such as 4GiB [default: most of what the machine or its cgroup has]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub memory: Option<usize>,
    /// Fail if it all takes longer than this, such as 30s or 2h
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// Print neither progress nor a summary
    #[arg(long, short)]
    quiet: bool,
}

impl SessionFlags {
    pub fn start(&self) -> Result<(Session, Arc<Display>), Error> {
        let (resources, display) = self.start_clock();
        Ok((Session::start(resources)?, display))
    }

    pub fn start_clock(&self) -> (Resources, Arc<Display>) {
        let threads = self.threads.and_then(|threads| NonZeroUsize::new(threads.into()));
        self.timeout.inspect(|&timeout| ending::enforce_timeout(timeout));
        (Resources { threads, memory: self.memory, timeout: self.timeout }, Arc::new(Display::new(self.quiet)))
    }
}

/// Parses the name of an output format for which `holds` is true.
pub fn output_format(
    holds: fn(graphhost_export::Format) -> bool,
) -> impl TypedValueParser<Value = graphhost_export::Format> {
    let formats = graphhost_export::Format::ALL.iter().filter(move |&&format| holds(format));
    one_of(formats.map(|format| format.name()))
}

/// Parses one of these names, which help and shell completion list.
pub fn one_of<T>(names: impl IntoIterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

/// Takes any text, and offers the bundled algorithms to help and to shell completion.
#[derive(Clone)]
pub struct AlgorithmName;

impl TypedValueParser for AlgorithmName {
    type Value = String;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(graphhost_job::Algorithm::bundled_names().map(PossibleValue::new)))
    }
}
