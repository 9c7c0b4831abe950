//! `graphhost token`.

use std::num::NonZeroUsize;

use bytesize::ByteSize;
use clap::{Args, Subcommand};
use graphhost_api::{Quota, parse_size};
use graphhost_job::Error;
use graphhost_server::{Token, Tokens};

use crate::display::aligned;
use crate::serve::{DataFlag, failure};

/// Make, list and revoke a server's named tokens, whether or not it is running
#[derive(Args)]
pub struct TokenArgs {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    data: DataFlag,
}

#[derive(Subcommand)]
enum Action {
    /// Make a token, and print it; it cannot be shown again
    Create {
        /// Whose it is
        name: String,
        /// The most that its algorithms, graphs and results may take on the disk
        #[arg(long, value_name = "SIZE", default_value = "10GiB", value_parser = parse_size)]
        storage: usize,
        /// The most jobs that it may have queued or running
        #[arg(long, value_name = "N", default_value = "100")]
        jobs: NonZeroUsize,
        /// The most that may run at once, besides a short one
        #[arg(long, value_name = "N", default_value = "1")]
        running: NonZeroUsize,
        /// The most memory for one job [default: half of what the server's jobs share]
        #[arg(long, value_name = "SIZE", value_parser = parse_size)]
        memory: Option<usize>,
        /// Take the place of this name's earlier token, and keep what that stored
        #[arg(long)]
        replace: bool,
    },
    /// List the tokens with their quotas
    List {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// End a token and its jobs; what it stored stays
    Revoke {
        /// Whose it is
        name: String,
    },
}

pub fn run(TokenArgs { action, data }: TokenArgs) -> Result<(), Error> {
    let data = data.folder()?;
    match action {
        Action::Create { name, storage, jobs, running, memory, replace } => {
            let quota =
                Quota { storage: Some(storage as u64), jobs: Some(jobs.get()), running: Some(running.get()), memory };
            let secret = Tokens::open_or_start(&data).and_then(|tokens| tokens.create(&name, quota, replace));
            crate::print(&(secret.map_err(failure)? + "\n"))
        }
        Action::List { json } => {
            let tokens = Tokens::open(&data).and_then(|tokens| tokens.list()).map_err(failure)?;
            if json { crate::print_json(&tokens) } else { crate::print(&aligned("", tokens.iter().map(describe))) }
        }
        Action::Revoke { name } => Tokens::open(&data).and_then(|tokens| tokens.revoke(&name)).map_err(failure),
    }
}

fn describe(Token { name, quota, stored, .. }: &Token) -> [String; 2] {
    let parts = [
        quota.storage.map(|storage| format!("{} of {} stored", ByteSize(*stored), ByteSize(storage))),
        quota.jobs.map(|jobs| format!("up to {jobs} queued")),
        quota.running.map(|running| format!("{running} running")),
        quota.memory.map(|memory| format!("{} a job", ByteSize(memory as u64))),
    ];
    [name.clone(), parts.into_iter().flatten().collect::<Vec<_>>().join(", ")]
}
