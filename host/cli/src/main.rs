//! The `graphhost` command.

mod algorithms;
mod build;
mod check;
mod convert;
mod display;
mod ending;
mod flags;
mod generate;
mod info;
mod new;
#[cfg(feature = "playground")]
mod playground;
#[cfg(feature = "server")]
mod remote;
mod run;
#[cfg(feature = "server")]
mod serve;
mod stores;
#[cfg(feature = "server")]
mod token;

use std::path::Path;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use graphhost_export::printable;
use graphhost_job::{Algorithm, Destination, Error, commit};
use graphhost_stores::redacted;
use serde::Serialize;

/// Run sandboxed graph algorithms on the files you already have
#[derive(Parser)]
#[command(name = "graphhost", version, max_term_width = 110)]
#[command(after_help = "Example:\n  graphhost run pagerank --input edges.csv --output ranks.csv")]
enum Command {
    Run(Box<run::RunArgs>),
    Algorithms(algorithms::AlgorithmsArgs),
    Info(info::InfoArgs),
    Convert(convert::ConvertArgs),
    Generate(generate::GenerateArgs),
    New(new::NewArgs),
    Build(build::BuildArgs),
    Check(check::CheckArgs),
    #[cfg(feature = "server")]
    Serve(serve::ServeArgs),
    #[cfg(feature = "server")]
    Token(token::TokenArgs),
    #[cfg(feature = "playground")]
    Playground(playground::PlaygroundArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: Shell,
    },
}

fn main() -> ExitCode {
    ExitCode::from(run().map_or_else(|error| ending::report(&error), |()| 0))
}

fn run() -> Result<(), Error> {
    #[cfg(feature = "server")]
    if std::env::args_os().skip(1).eq([graphhost_server::WORKER_ARGUMENT]) {
        return Ok(graphhost_server::work()?);
    }
    let command = Command::try_parse().unwrap_or_else(|error| without_passwords(with_tip(error)).exit());
    match command {
        // It drains on a signal, where every other command ends at once.
        #[cfg(feature = "server")]
        Command::Serve(_) => {}
        _ => ending::watch_signals()?,
    }
    match command {
        Command::Run(args) => run::run(*args),
        Command::Algorithms(args) => algorithms::run(&args),
        Command::Info(args) => info::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Generate(args) => generate::run(&args),
        Command::New(args) => new::run(&args),
        Command::Build(args) => build::run(&args),
        Command::Check(args) => check::run(args),
        #[cfg(feature = "server")]
        Command::Serve(args) => serve::run(args),
        #[cfg(feature = "server")]
        Command::Token(args) => token::run(args),
        #[cfg(feature = "playground")]
        Command::Playground(args) => playground::run(&args),
        Command::Completions { shell } => completions(shell),
    }
}

/// An algorithm's name where the command belongs is a missing `run`.
fn with_tip(mut error: clap::Error) -> clap::Error {
    if let Some(ContextValue::String(name)) = error.get(ContextKind::InvalidSubcommand)
        && (Algorithm::bundled_component(name).is_some() || name.ends_with(".wasm"))
    {
        let tip = format!("to run it, write 'graphhost run {}'", printable(name));
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

/// A misplaced argument is quoted, and may be a URL.
fn without_passwords(mut error: clap::Error) -> clap::Error {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand] {
        if let Some(ContextValue::String(text)) =
            error.get(kind).filter(|text| redacted(&text.to_string()) != text.to_string())
        {
            error.insert(kind, ContextValue::String(redacted(text)));
            error.remove(ContextKind::Suggested);
        }
    }
    error
}

fn completions(shell: Shell) -> Result<(), Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "graphhost", &mut script);
    print(&String::from_utf8_lossy(&script))
}

/// Prints text that may quote an input or a manifest. A closed pipe is no failure.
fn print(text: &str) -> Result<(), Error> {
    commit(&[Destination::new(Path::new("-"))?.stage(|out| Ok(out.write_all(printable(text).as_bytes())?))?])
}

fn print_json(value: &impl Serialize) -> Result<(), Error> {
    let mut json = String::new();
    // Outside strings there is only ASCII, and inside them an escape means the same and steers no terminal.
    for unit in serde_json::to_string_pretty(value).expect("it is plain data").encode_utf16() {
        if unit < 0x7f { json.push(char::from(unit as u8)) } else { json += &format!("\\u{unit:04x}") }
    }
    print(&(json + "\n"))
}
