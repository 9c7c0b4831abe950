//! MongoDB.

mod documents;
mod read;
mod records;
mod write;

use futures_util::TryStreamExt;
use mongodb::bson::{Bson, Document, RawDocument, Timestamp, doc};
use mongodb::error::ErrorKind;
use mongodb::options::{ClientOptions, FindOptions};
use mongodb::{Client, ClientSession, Collection, Database};

pub(crate) use self::read::rows;
pub(crate) use self::records::records;
pub(crate) use self::write::{exists, stage};
use crate::network::{CONNECT_PATIENCE, RUNTIME};
use crate::{Address, Error, Result};

/// The wire version of 5.0, the first release with snapshot reads outside a transaction.
const SNAPSHOT_VERSION: i32 = 13;

/// One database.
#[derive(Clone)]
pub(crate) struct Server {
    client: Client,
    database: Database,
    /// The moment at which everything is read.
    moment: Option<Timestamp>,
}

impl Server {
    fn connect(address: &Address) -> Result<Self> {
        if address.path.is_empty() {
            return Err(Error::usage("the URL names no database; write it after the host, as in mongodb://HOST/DB"));
        }
        wait(async {
            let mut options = ClientOptions::parse(address.for_driver(|_| true)).await?;
            options.server_selection_timeout.get_or_insert(CONNECT_PATIENCE);
            options.app_name.get_or_insert("graphhost".into());
            let client = Client::with_options(options)?;
            Ok(Self { database: client.database(&address.path), client, moment: None })
        })
    }

    /// For reading, at one moment if the server is of a replica set or a sharded cluster.
    pub fn frozen(address: &Address) -> Result<Self> {
        Self::connect(address)?.at_this_moment(address)
    }

    fn at_this_moment(self, address: &Address) -> Result<Self> {
        wait(async {
            let hello = self.database.run_command(doc! { "hello": 1 }).await?;
            let is_cluster = hello.contains_key("setName") || hello.get_str("msg").is_ok_and(|role| role == "isdbgrid");
            let is_recent = hello.get_i32("maxWireVersion").is_ok_and(|version| version >= SNAPSHOT_VERSION);
            if !is_cluster || !is_recent || address.param("snapshot") == Some("false") {
                return Ok(self);
            }
            let mut session = self.client.start_session().snapshot(true).await?;
            self.collection(address.table()?)
                .find_one(doc! {})
                .projection(doc! { "_id": 1 })
                .session(&mut session)
                .await?;
            Ok(Self { moment: session.snapshot_time(), ..self })
        })
    }

    fn collection(&self, name: &str) -> Collection<Document> {
        self.database.collection(name)
    }

    fn has(&self, collection: &str) -> Result<bool> {
        Ok(!wait(async { Ok(self.database.list_collection_names().filter(doc! { "name": collection }).await?) })?
            .is_empty())
    }

    async fn session(&self) -> Result<ClientSession> {
        let session = self.client.start_session();
        Ok(match self.moment {
            Some(moment) => session.snapshot(true).snapshot_time(moment).await?,
            None => session.await?,
        })
    }

    /// `take` says whether it wants more documents. The server makes each batch while the last is being taken.
    fn find(
        &self,
        collection: &str,
        filter: Document,
        options: FindOptions,
        mut take: impl FnMut(&RawDocument) -> Result<bool>,
    ) -> Result<()> {
        let (server, collection) = (self.clone(), self.collection(collection));
        let (sender, mut batches) = tokio::sync::mpsc::channel(1);
        let fetching = RUNTIME.spawn(async move {
            let mut session = server.session().await?;
            let mut cursor = collection.find(filter).with_options(options).session(&mut session).batch().await?;
            let mut stream = cursor.stream(&mut session);
            while let Ok(room) = sender.reserve().await
                && let Some(batch) = stream.try_next().await?
            {
                room.send(batch);
            }
            Ok(())
        });
        while let Some(batch) = batches.blocking_recv() {
            for document in batch.doc_slices()? {
                if !take(document?.as_document().ok_or_else(|| Error::failed("the server's answer is not valid"))?)? {
                    return Ok(());
                }
            }
        }
        RUNTIME.block_on(fetching).map_err(|error| Error::of_library(&error))?
    }

    /// The `_id` that comes after `skip` others, from the least up or with `order` -1 from the greatest down.
    fn id_at(&self, collection: &str, filter: Document, order: i32, skip: u64) -> Result<Option<Bson>> {
        let options =
            FindOptions::builder().sort(doc! { "_id": order }).skip(skip).limit(1).projection(doc! { "_id": 1 });
        let mut id = None;
        self.find(collection, filter, options.build(), |found| {
            id = Document::try_from(found)?.remove("_id");
            Ok(true)
        })?;
        Ok(id)
    }
}

fn wait<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    RUNTIME.block_on(work)
}

impl From<mongodb::error::Error> for Error {
    fn from(error: mongodb::error::Error) -> Self {
        const UNAUTHORIZED: i32 = 13;
        const SNAPSHOT_TOO_OLD: i32 = 239;
        match &*error.kind {
            ErrorKind::Command(refusal) if refusal.code == SNAPSHOT_TOO_OLD => Self::failed(
                "the read outlasted the server's minSnapshotHistoryWindowInSeconds; raise that, or add &snapshot=false",
            ),
            ErrorKind::Command(refusal) if refusal.code == UNAUTHORIZED => Self::usage(&refusal.message),
            ErrorKind::Command(refusal) => Self::failed(&refusal.message),
            ErrorKind::Authentication { message, .. } | ErrorKind::InvalidArgument { message, .. } => {
                Self::usage(message)
            }
            other => Self::of_library(other),
        }
    }
}

impl From<mongodb::bson::error::Error> for Error {
    fn from(error: mongodb::bson::error::Error) -> Self {
        Self::usage(format!("a document is not valid: {error}"))
    }
}
