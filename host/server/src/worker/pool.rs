//! Starting workers, keeping some warm for small tasks, and killing those whose task must end.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use graphhost_api::{Event, TOKEN_VARIABLE};
use graphhost_graph::lock;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::{Failure, Message, Order, Task, WORKER_ARGUMENT};
use crate::Error;
use crate::scheduler::Ticket;

/// After a longer task a worker ends, which gives back all its memory and costs little beside that task.
const LONGEST_BEFORE_REUSE: Duration = Duration::from_millis(250);
const LONGEST_IDLE: Duration = Duration::from_secs(60);
const LONGEST_MESSAGE: u64 = 16 << 20;

pub struct Pool {
    folder: PathBuf,
    /// With when each was last used, the latest last.
    idle: Mutex<Vec<(Instant, Worker)>>,
}

/// Dropping it kills the process.
struct Worker {
    child: Child,
    orders: ChildStdin,
    messages: BufReader<ChildStdout>,
}

type Outcome = Result<Box<RawValue>, Failure>;

impl Pool {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), idle: Mutex::default() }
    }

    /// Has a worker do an order, or gives `None` if the ticket's place had to be given up.
    /// Dropping the future kills the worker.
    pub async fn perform(
        &self,
        order: &Order,
        limit: Duration,
        ticket: Option<&Ticket>,
        hear: impl Fn(Event),
    ) -> Option<Outcome> {
        let mut worker = match self.take() {
            Ok(worker) => worker,
            Err(error) => {
                return Some(Err(Error::internal(format!("the server cannot start a worker: {error}")).into()));
            }
        };
        let started = Instant::now();
        let displaced =
            async { if let Some(ticket) = ticket { ticket.displaced().await } else { std::future::pending().await } };
        let answer = tokio::select! {
            answer = tokio::time::timeout(limit, worker.perform(order, hear)) => Some(answer),
            () = displaced => None,
        };
        let Some(Ok(Ok(outcome))) = answer else {
            _ = worker.child.start_kill();
            let signal = worker.child.wait().await.ok().and_then(|status| status.signal());
            return answer.map(|answer| Err(answer.map_or(Failure::Time, |answer| death(signal, answer.err()))));
        };
        if started.elapsed() < LONGEST_BEFORE_REUSE && !matches!(order.task, Task::Import { .. }) {
            lock(&self.idle).push((Instant::now(), worker));
        }
        Some(outcome)
    }

    pub fn retire_idle(&self) {
        lock(&self.idle).retain(|(used, _)| used.elapsed() < LONGEST_IDLE);
    }

    fn take(&self) -> io::Result<Worker> {
        while let Some((_, mut worker)) = lock(&self.idle).pop() {
            if worker.child.try_wait()?.is_none() {
                return Ok(worker);
            }
        }
        // The link leads to this very program, even once an upgrade has replaced its file.
        let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        let mut command = Command::new::<PathBuf>(program);
        command
            .arg0("graphhost")
            .arg(WORKER_ARGUMENT)
            .current_dir(&self.folder)
            .env_remove(TOKEN_VARIABLE)
            .env_remove("RUST_BACKTRACE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((orders, messages), complaints) = pipes.expect("all three are piped");
        tokio::spawn(async {
            let mut lines = BufReader::new(complaints).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                tracing::warn!(?line, "a worker complained");
            }
        });
        Ok(Worker { child, orders, messages: BufReader::new(messages) })
    }
}

impl Worker {
    async fn perform(&mut self, order: &Order, hear: impl Fn(Event)) -> io::Result<Outcome> {
        let mut line = serde_json::to_vec(order)?;
        line.push(b'\n');
        self.orders.write_all(&line).await?;
        loop {
            line.clear();
            if (&mut self.messages).take(LONGEST_MESSAGE).read_until(b'\n', &mut line).await? as u64 == LONGEST_MESSAGE
            {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            match serde_json::from_slice(&line)? {
                Message::Event(event) => hear(event),
                Message::Done(outcome) => return Ok(outcome),
            }
        }
    }
}

/// Why a worker gave no answer. Rust aborts when an allocation fails.
fn death(signal: Option<i32>, error: Option<io::Error>) -> Failure {
    match signal {
        _ if error.is_some_and(|error| error.kind() == io::ErrorKind::FileTooLarge) => {
            Failure::Other(format!("one of the job's events or its stats take more than {} MiB", LONGEST_MESSAGE >> 20))
        }
        Some(signal_hook::consts::SIGABRT) => {
            Failure::Memory("the job ran out of memory; allow more with --memory".into())
        }
        Some(signal) => Failure::Other(format!("the process that did the work was ended by signal {signal}")),
        None => Failure::Other("the process that did the work crashed; the server's log may say why".into()),
    }
}
