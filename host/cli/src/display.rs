//! What goes to stderr: progress on a terminal, the summary and the algorithm's log. All of it is escaped.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use graphhost_api::Loaded;
use graphhost_export::{grouped, printable};
use graphhost_formats::Summary;
use graphhost_graph::{Graph, lock};
use graphhost_job::{Aggregate, Observer, Phase, Progress, Visit, Watcher};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use unicode_width::UnicodeWidthStr;

/// A phase that is over sooner than this may show no progress.
const TICK: Duration = Duration::from_millis(120);

/// The terminal has one line of progress, which a signal or an error must be able to clear.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Removes the line of progress.
pub fn clear() {
    if let Some(bar) = lock(&BAR).take() {
        bar.finish_and_clear();
    }
}

/// Prints a line above the progress. If stderr is closed, there is nobody to tell.
pub fn say(text: &str) {
    let print = || _ = io::stderr().write_all(format!("{}\n", printable(text)).as_bytes());
    let bar = lock(&BAR).clone();
    bar.map_or_else(print, |bar| bar.suspend(print));
}

fn with_bar(update: impl FnOnce(&ProgressBar)) {
    if let Some(bar) = &*lock(&BAR) {
        update(bar);
    }
}

/// Shows a job to the person who started it.
pub struct Display {
    progress: bool,
    summary: bool,
}

impl Display {
    pub fn new(quiet: bool) -> Self {
        let progress = !quiet && io::stderr().is_terminal();
        if progress {
            // Bars start hidden, so that a short job does not flicker.
            thread::spawn(|| {
                loop {
                    thread::sleep(TICK);
                    with_bar(|bar| {
                        if bar.is_hidden() {
                            bar.set_draw_target(ProgressDrawTarget::stderr());
                        }
                        bar.tick();
                    });
                }
            });
        }
        Self { progress, summary: !quiet }
    }

    pub fn without_summary(&self) -> Arc<Self> {
        Arc::new(Self { summary: false, ..*self })
    }

    pub fn summarise(&self, line: &str) {
        clear();
        if self.summary {
            say(line);
        }
    }

    pub fn note(&self, notes: &[String]) {
        notes.iter().for_each(|note| self.summarise(&format!("  {note}")));
    }

    /// Starts a new line of progress.
    pub fn begin(&self, length: Option<u64>, template: &str) {
        clear();
        if self.progress {
            let style = ProgressStyle::with_template(&format!("{{spinner:.cyan}} {template}")).expect("it is valid");
            let bar = ProgressBar::with_draw_target(length, ProgressDrawTarget::hidden());
            *lock(&BAR) = Some(bar.with_style(style.progress_chars("━╸─")));
        }
    }

    pub fn transfer(&self, verb: &str, bytes: Option<u64>) {
        let rest =
            bytes.map_or("{bytes}, {bytes_per_sec}", |_| "{bar:30.cyan/dim} {bytes} of {total_bytes}, {eta} left");
        self.begin(bytes, &format!("{verb} {rest}"));
    }

    pub fn describe(&self, graph: &Loaded) {
        let vertices = counted(graph.vertices as u64, "vertex", "vertices");
        let direction = if graph.directed { "directed" } else { "undirected" };
        let edges = counted(graph.edges as u64, &format!("{direction} edge"), &format!("{direction} edges"));
        let files = if graph.files > 1 { format!(" from {} files", graph.files) } else { String::new() };
        self.summarise(&format!("Read {vertices} and {edges}{files}, as {}", graph.format));
        self.note(&graph.notes);
        if let Some(weights) = &graph.weights {
            let unused = if graph.weighted { "" } else { " (not used)" };
            self.note(&[format!("weights{unused}: {weights}")]);
        }
    }
}

impl Watcher for Display {
    fn phase(&self, phase: Phase) {
        match phase {
            Phase::Reading { bytes } => self.transfer("Reading", bytes),
            Phase::Building => self.begin(None, "Sorting edges, {elapsed}"),
            Phase::Computing => self.begin(None, "Computing, {elapsed}{wide_msg}"),
            Phase::Writing { to_stream: true } => clear(),
            Phase::Writing { to_stream: false } => self.begin(None, "Writing, {elapsed}"),
        }
    }

    fn read(&self, bytes: u64) {
        with_bar(|bar| bar.inc(bytes));
    }

    fn loaded(&self, graph: &Graph, summary: &Summary) {
        self.describe(&Loaded::of(graph, summary));
    }
}

impl Observer for Display {
    fn progress(&self, progress: &Progress) {
        with_bar(|bar| {
            let mut line = format!(": superstep {}, {} active", grouped(progress.superstep), grouped(progress.active));
            for (name, value) in &progress.aggregators {
                line += &match value {
                    Aggregate::Float(value) => format!(", {name} {value:.1e}"),
                    _ => format!(", {name} {}", brief(value)),
                };
            }
            bar.set_message(printable(&line).replace('\n', " "));
        });
    }

    fn log(&self, text: &str) {
        // The prefix keeps an algorithm from passing its words off as the host's.
        text.lines().for_each(|line| say(&format!("algorithm: {line}")));
    }

    fn trace(&self, visit: &Visit) {
        say(&visit.to_string());
    }

    fn resumed(&self, superstep: u64) {
        if self.summary {
            say(&format!("Resumed after {}", counted(superstep, "superstep", "supersteps")));
        }
    }

    fn warn(&self, text: &str) {
        say(&format!("warning: {text}"));
    }
}

/// An aggregator's value on one short line.
pub fn brief(value: &Aggregate) -> String {
    const LONGEST: usize = 60;
    let Aggregate::Text(text) = value else { return value.to_string() };
    text.char_indices().nth(LONGEST).map_or_else(|| format!("{text:?}"), |(end, _)| format!("{:?}…", &text[..end]))
}

/// A count and its noun.
pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { one } else { many })
}

/// A time, in the unit that suits it.
pub fn seconds(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.1} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

/// Two columns, a line for each pair.
pub fn aligned(indent: &str, rows: impl Iterator<Item = [String; 2]>) -> String {
    let rows: Vec<_> = rows.collect();
    let width = rows.iter().map(|[left, _]| left.width()).max().unwrap_or(0);
    let line = |[left, right]: &[String; 2]| {
        format!("{indent}{left}{}  {}\n", " ".repeat(width - left.width()), right.replace('\n', " "))
    };
    rows.iter().map(line).collect()
}
