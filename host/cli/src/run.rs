//! `graphhost run`.

use std::io::{self, IsTerminal};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::{Args, value_parser};
use graphhost_api::parse_duration;
use graphhost_export::{Format, grouped};
use graphhost_job::{Carry, Checkpoints, Error, Job, Limits, Output, Session, Settings, Stats, user_cache};

use crate::display::{brief, counted, seconds};
use crate::flags::{AlgorithmName, InputFlags, SessionFlags, output_format};
use crate::stores::StoreOutputFlags;

/// The rows that a terminal gets.
const TABLE_ROWS: usize = 10;
const MAX_SHARDS: i64 = 64;

/// Run an algorithm on a graph
#[derive(Args)]
#[command(override_usage = "graphhost run <ALGO> --input <SRC>... [OPTIONS]")]
pub struct RunArgs {
    #[command(flatten)]
    algorithm: AlgorithmFlags,
    /// Print this vertex's state and messages in each superstep
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    trace: Option<String>,
    /// Divide the vertices between N engines that exchange messages, as a cluster would
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=MAX_SHARDS))]
    shards: Option<u8>,
    /// Run on this server, with the token in GRAPHHOST_TOKEN, and upload what it lacks
    #[cfg(feature = "server")]
    #[arg(long, value_name = "URL", conflicts_with_all = ["shards", "checkpoint"])]
    server: Option<String>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    stores: StoreOutputFlags,
    #[command(flatten)]
    checkpoints: CheckpointFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    session: SessionFlags,
}

#[derive(Args)]
pub struct AlgorithmFlags {
    /// The path of a .wasm component, or a bundled algorithm
    #[arg(value_name = "ALGO", value_parser = AlgorithmName)]
    pub algorithm: String,
    /// Set a parameter; `graphhost algorithms ALGO` lists them
    #[arg(long = "param", short, value_name = "key=value", value_parser = parse_param)]
    pub params: Vec<(String, String)>,
    /// The source of the algorithm's randomness
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct OutputFlags {
    /// The file or table to write [default: standard output, where a terminal gets the top ten as a table]
    #[arg(long, short, value_name = "DEST")]
    output: Option<PathBuf>,
    /// The output's format [default: from its extension, or csv]
    #[arg(long, value_name = "F", value_parser = output_format(Format::holds_results))]
    output_format: Option<Format>,
    /// Write only the best N rows, best first
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The vertex columns to write too: their names, all or none [default: name]
    #[arg(long, value_name = "C,...", value_delimiter = ',')]
    carry: Vec<String>,
    /// Write the algorithm's result for each edge
    #[arg(long, value_name = "DEST")]
    edge_output: Option<PathBuf>,
    /// That file's format [default: from its extension, or csv]
    #[arg(long, value_name = "F", requires = "edge_output", value_parser = output_format(Format::is_table))]
    edge_output_format: Option<Format>,
    /// Write the aggregators' last values, as a table of one row
    #[arg(long, value_name = "DEST")]
    aggregator_output: Option<PathBuf>,
    /// That file's format [default: from its extension, or csv]
    #[arg(long, value_name = "F", requires = "aggregator_output", value_parser = output_format(Format::is_table))]
    aggregator_output_format: Option<Format>,
    /// Write counts, times and peak memory as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Checkpoints")]
struct CheckpointFlags {
    /// Save the job in this folder as it runs
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,
    /// Save after every N supersteps [default: as often as costs a twentieth of the time, at most once a second]
    #[arg(long, value_name = "N", requires = "checkpoint")]
    checkpoint_every: Option<NonZeroU64>,
    /// Go on from the folder's newest checkpoint, or start afresh if it has none
    #[arg(long, requires = "checkpoint")]
    resume: bool,
    /// Leave the checkpoints in the folder when the job is done
    #[arg(long, requires = "checkpoint")]
    keep_checkpoints: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// Fail if the algorithm needs more supersteps [default: 100,000 + 10 per vertex]
    #[arg(long, value_name = "N")]
    max_supersteps: Option<u64>,
    /// Stop after N supersteps, and write the result so far
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    stop_after: Option<u64>,
    /// The time for one call into the algorithm, which grows with the call's input
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    call_timeout: Option<Duration>,
}

impl LimitFlags {
    pub fn with(self, session: &SessionFlags) -> Limits {
        let Self { max_supersteps, stop_after, call_timeout } = self;
        Limits { max_supersteps, stop_after, call_timeout, guest_memory: session.memory }
    }
}

fn parse_param(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("write it as key=value")
}

pub fn run(mut args: RunArgs) -> Result<(), Error> {
    let started = Instant::now();
    let AlgorithmFlags { algorithm, params, seed } = args.algorithm;
    let OutputFlags {
        output,
        output_format,
        top,
        carry,
        edge_output,
        edge_output_format,
        aggregator_output,
        aggregator_output_format,
        stats,
    } = args.output;
    let CheckpointFlags { checkpoint, checkpoint_every: every, resume, keep_checkpoints: keep } = args.checkpoints;
    let (resources, display) = args.session.start_clock();
    let write_mode = args.stores.write_mode;
    let output = args.stores.output(output, output_format, &mut args.input.records)?;
    let stdout = Path::new("-");
    let is_stdout_taken = edge_output.iter().chain(&aggregator_output).any(|path| path == stdout);
    let is_preview = output.is_none() && output_format.is_none() && !is_stdout_taken && io::stdout().is_terminal();
    let format = output_format.or(is_preview.then_some(Format::Table));
    let shards = args.shards.and_then(|shards| NonZeroUsize::new(shards.into()));
    let job = Job {
        algorithm,
        params,
        input: args.input.try_into()?,
        output: output.or_else(|| (!is_stdout_taken).then(|| Output::At { path: stdout.into(), format })),
        edge_output: edge_output.map(|path| Output::At { path, format: edge_output_format }),
        aggregator_output: aggregator_output.map(|path| Output::At { path, format: aggregator_output_format }),
        write_mode,
        top: top.or(is_preview.then_some(TABLE_ROWS)),
        carry: Carry::from_words(carry),
        stats,
        settings: Settings { limits: args.limits.with(&args.session), seed, shards, trace: args.trace },
        checkpoints: checkpoint.map(|folder| Checkpoints { folder, every, interval: None, resume, keep }),
        cache: user_cache(),
    };
    let run = || Ok::<_, Error>(job.run(&Session::start(resources)?, display.clone())?.stats);
    #[cfg(feature = "server")]
    let run = || args.server.map_or_else(run, |url| crate::remote::run(&url, &job, resources, &display));
    let stats: Stats = run()?;

    let ending = if stats.stopped_early { "was ended by --stop-after" } else { "finished" };
    let supersteps = counted(stats.supersteps, "superstep", "supersteps");
    let total = seconds(started.elapsed().as_secs_f64());
    display.summarise(&format!("{} {ending} after {supersteps}, in {total} ({})", stats.algorithm, costs(&stats)));
    display.note(&notes(&job, &stats));
    if is_preview && top.is_none() && stats.result_rows > TABLE_ROWS {
        let rows = grouped(stats.result_rows as u64);
        display.summarise(&format!(
            "These are the top {TABLE_ROWS} of {rows} rows; see more with --top N or --output FILE"
        ));
    }
    Ok(())
}

fn notes(job: &Job, stats: &Stats) -> Vec<String> {
    let aggregators = stats.aggregators.iter().map(|(name, value)| format!("{name}: {}", brief(value)));
    let mut notes: Vec<_> = aggregators.collect();
    if stats.result_rows != stats.vertices {
        notes.push(format!("the graph now has {}", counted(stats.result_rows as u64, "vertex", "vertices")));
    }
    if stats.has_edge_results && job.edge_output.is_none() {
        notes.push("--edge-output FILE would write its result for each edge".into());
    }
    if job.checkpoints.is_some() {
        let (count, bytes) = (counted(stats.checkpoints.written, "checkpoint", "checkpoints"), stats.checkpoints.bytes);
        notes.push(format!("{count}: {} in {}", ByteSize(bytes), seconds(stats.checkpoints.seconds)));
    }
    notes
}

fn costs(stats: &Stats) -> String {
    let [load, compute, write] = [stats.load_seconds, stats.compute_seconds, stats.write_seconds].map(seconds);
    let memory = stats.peak_memory_bytes.map(|bytes| format!("; {}", ByteSize(bytes))).unwrap_or_default();
    format!("load {load}, compute {compute}, write {write}{memory}")
}
