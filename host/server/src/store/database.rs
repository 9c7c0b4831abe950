//! Reading and writing SQLite from async code. Reads never wait for a write, and writes that arrive together share
//! one trip to the disk.

use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use graphhost_graph::lock;
use rusqlite::{Connection, Transaction, TransactionBehavior};
use tokio::sync::oneshot;

use crate::error::{Error, Result};

const LARGEST_BATCH: usize = 64;

/// Is told whether the batch was committed.
type Answer = Box<dyn FnOnce(Result<()>) + Send>;
type Change = Box<dyn FnOnce(Result<&mut Transaction>) -> Answer + Send>;

pub struct Database {
    reader: Arc<Mutex<Connection>>,
    changes: mpsc::Sender<Change>,
}

impl Database {
    pub fn start(reader: Connection, mut writer: Connection) -> Result<Self> {
        let (changes, queue) = mpsc::channel::<Change>();
        thread::Builder::new().name("database".into()).spawn(move || {
            while let Ok(first) = queue.recv() {
                commit(&mut writer, std::iter::once(first).chain(queue.try_iter()).take(LARGEST_BATCH));
            }
        })?;
        Ok(Self { reader: Arc::new(Mutex::new(reader)), changes })
    }

    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let reader = self.reader.clone();
        tokio::task::spawn_blocking(move || read(&lock(&reader))).await?
    }

    /// Makes all of a change or none of it, and answers once it is on the disk.
    ///
    /// It goes on if the caller stops waiting, so whatever must follow a commit belongs in `then`.
    pub async fn write_then<T: Send + 'static, U: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
        then: impl FnOnce(T) -> U + Send + 'static,
    ) -> Result<U> {
        let (sender, answer) = oneshot::channel();
        let change: Change = Box::new(move |transaction| {
            let outcome = transaction.and_then(|transaction| {
                // After some errors SQLite has rolled the batch back, and a change would stand alone.
                if transaction.is_autocommit() {
                    return Err(Error::internal("the server cannot write to its database"));
                }
                let savepoint = transaction.savepoint()?;
                let value = change(&savepoint)?;
                savepoint.commit()?;
                Ok(value)
            });
            Box::new(move |committed| _ = sender.send(outcome.and_then(|value| committed.map(|()| then(value)))))
        });
        self.changes.send(change).map_err(Error::internal)?;
        answer.await.map_err(Error::internal)?
    }

    pub async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.write_then(change, |value| value).await
    }
}

fn commit(writer: &mut Connection, batch: impl Iterator<Item = Change>) {
    let mut transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate).map_err(Error::from);
    let answers: Vec<_> = batch.map(|change| change(transaction.as_mut().map_err(|error| error.clone()))).collect();
    let committed = transaction.and_then(|transaction| Ok(transaction.commit()?));
    answers.into_iter().for_each(|answer| answer(committed.clone()));
}
