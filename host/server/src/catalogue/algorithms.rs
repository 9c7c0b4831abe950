//! Bundled and uploaded algorithms.

use std::time::Duration;

use bytesize::ByteSize;
use graphhost_api::{Algorithm, algorithm_id};
use graphhost_contract::Manifest;
use graphhost_engine::did_you_mean;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::Config;
use crate::app::App;
use crate::error::{Error, Result};
use crate::store::{Caller, Draft, Key, Shelf, Upload, timestamp};
use crate::worker::{Component, Failure, Order, Pool, Task};

#[derive(Serialize, Deserialize)]
pub struct AlgorithmDetails {
    name: String,
    manifest: Box<RawValue>,
}

impl Shelf for AlgorithmDetails {
    const NAME: &'static str = "algorithm";
}

impl From<Upload<AlgorithmDetails>> for Algorithm {
    fn from(Upload { id, bytes, shared, own, created, details, .. }: Upload<AlgorithmDetails>) -> Self {
        let (AlgorithmDetails { name, manifest }, created_at) = (details, Some(timestamp(created)));
        Self { id, name, bundled: false, shared, own, bytes, created_at, manifest }
    }
}

/// The algorithms that come with the server.
pub struct Bundled(Vec<Algorithm>);

impl Bundled {
    /// Has a worker compile them, which also shows that workers can run here.
    pub async fn compile(pool: &Pool, config: &Config) -> Result<Self> {
        let mut all = Vec::new();
        for name in graphhost_job::Algorithm::bundled_names() {
            let task = Task::Compile { name: name.into(), component: Component::Bundled(name.into()) };
            let order = Order { memory: 1 << 30, threads: config.threads, task };
            let manifest = match pool.perform(&order, Duration::MAX, None, drop).await {
                Some(Ok(manifest)) => manifest,
                failure => {
                    return Err(Error::internal(format!("cannot compile {name} in a worker process: {failure:?}")));
                }
            };
            let component = graphhost_job::Algorithm::bundled_component(name).unwrap_or_default();
            let (id, name, bytes) = (algorithm_id(component), name.into(), component.len() as u64);
            all.push(Algorithm {
                id,
                name,
                bundled: true,
                shared: true,
                own: false,
                bytes,
                created_at: None,
                manifest,
            });
        }
        Ok(Self(all))
    }

    pub fn find(&self, name_or_id: &str) -> Option<&Algorithm> {
        self.0.iter().find(|algorithm| algorithm.name == name_or_id || algorithm.id == name_or_id)
    }
}

impl App {
    pub async fn algorithms(&self, caller: &Caller) -> Result<Vec<Algorithm>> {
        let uploaded: Vec<Algorithm> =
            self.store.uploads::<AlgorithmDetails>(caller).await?.into_iter().map(Into::into).collect();
        Ok(self.bundled.0.iter().cloned().chain(uploaded).collect())
    }

    /// The algorithm with an id or a bundled name, and its object unless it is bundled.
    pub async fn algorithm(&self, caller: &Caller, name_or_id: &str) -> Result<(Algorithm, Option<Key>)> {
        let bundled = self.bundled.find(name_or_id);
        if bundled.is_none_or(|bundled| bundled.name != name_or_id)
            && let Some(upload) = self.store.find_upload::<AlgorithmDetails>(caller, name_or_id).await?
        {
            let object = upload.object.clone();
            return Ok((upload.into(), Some(object)));
        }
        bundled.map(|bundled| (bundled.clone(), None)).ok_or_else(|| {
            let names: Vec<_> = self.bundled.0.iter().map(|algorithm| algorithm.name.as_str()).collect();
            let mut error = Error::missing("algorithm", name_or_id);
            error.message += &format!(": give an upload's id or a bundled name ({})", names.join(", "));
            error.message += &did_you_mean(name_or_id.get(..64).unwrap_or(name_or_id), names);
            error
        })
    }

    /// Compiles the component in a draft, and keeps it.
    pub async fn add_algorithm(&self, caller: &Caller, id: String, name: &str, draft: Draft) -> Result<Algorithm> {
        if let Some(known) = self.store.find_upload::<AlgorithmDetails>(caller, &id).await?.filter(|upload| upload.own)
        {
            return Ok(known.into());
        }
        let Config { compile_memory, compile_timeout, .. } = self.config;
        let memory = compile_memory.min(self.config.capacity().memory);
        let compile = |memory| {
            let task = Task::Compile { name: name.into(), component: Component::Uploaded(draft.key.clone()) };
            self.perform_for_upload(caller, task, memory, compile_timeout)
        };
        // Nearly every component compiles in what the express place has, and so never waits for a long job.
        let modest = memory.min(self.config.capacity().express_memory);
        let compiled = match compile(modest).await {
            Err(Failure::Memory(_)) if modest < memory => compile(memory).await,
            other => other,
        };
        let over =
            |limit: String| Error::bad(format!("compiling {name} takes more than the server's limit of {limit}"));
        let manifest = compiled.map_err(|failure| match failure {
            Failure::Usage(message) => Error::bad(message),
            Failure::Memory(_) => over(format!("{} of memory", ByteSize(memory as u64))),
            Failure::Time => over(humantime::format_duration(compile_timeout).to_string()),
            Failure::Other(message) => Error::bad(format!("{name} could not be compiled: {message}")),
        })?;
        let details = AlgorithmDetails { name: serde_json::from_str::<Manifest>(manifest.get())?.name, manifest };
        Ok(self.store.add_upload(caller, id, draft, details).await?.into())
    }
}
