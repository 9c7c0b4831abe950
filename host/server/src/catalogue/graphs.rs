//! Uploaded graphs.

use std::path::Path;

use bytesize::ByteSize;
use graphhost_api::{Graph, InputFlags, graph_id};
use graphhost_job::{Imported, InputFiles, Place, Source, StoredGraph};
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::error::{Error, Result};
use crate::store::{Caller, Draft, Key, Shelf, Upload, timestamp};
use crate::worker::{Failure, Task};

/// Enough to parse plain text. A compressed file that needs more is tried again with more.
const MEMORY_PER_BYTE: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct UploadedFile {
    /// What the user called it.
    pub name: String,
    /// Its number in the object.
    pub index: usize,
    pub bytes: u64,
    pub sha256: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct GraphFiles {
    pub edges: Vec<UploadedFile>,
    pub vertices: Vec<UploadedFile>,
    /// In their canonical spelling.
    pub flags: InputFlags,
}

#[derive(Serialize, Deserialize)]
pub struct GraphDetails {
    pub files: GraphFiles,
    pub imported: Imported,
}

impl Shelf for GraphDetails {
    const NAME: &'static str = "graph";
}

impl GraphFiles {
    /// No files yet. It fails if the flags are not valid.
    pub fn to_be_read_with(flags: &InputFlags) -> Result<Self> {
        Ok(Self { flags: InputFlags::canonical(&flags.options().map_err(Error::bad)?), ..Self::default() })
    }

    pub fn on_disk(&self, data: &Path, object: &Key) -> Result<StoredGraph> {
        let source = |UploadedFile { name, index, bytes, .. }: &UploadedFile| Source {
            name: name.clone(),
            place: Place::File(data.join(object.original(*index))),
            size: Some(*bytes),
        };
        let [edges, vertices] = [&self.edges, &self.vertices].map(|files| files.iter().map(source).collect());
        let options = self.flags.options().map_err(Error::internal)?;
        Ok(StoredGraph {
            originals: InputFiles { edges, vertices, records: None },
            options,
            ghg: data.join(object.ghg()),
        })
    }

    fn id(&self) -> String {
        let [edges, vertices]: [Vec<_>; 2] = [&self.edges, &self.vertices]
            .map(|files| files.iter().map(|file| (file.name.clone(), file.sha256.clone())).collect());
        graph_id(&self.flags, &edges, &vertices)
    }
}

impl From<Upload<GraphDetails>> for Graph {
    fn from(Upload { id, bytes, shared, own, created, details, .. }: Upload<GraphDetails>) -> Self {
        let GraphDetails { files, imported } = details;
        Self {
            id,
            name: files.edges.into_iter().map(|file| file.name).next().unwrap_or_default(),
            vertices: imported.vertices,
            edges: imported.edges,
            directed: imported.directed,
            format: imported.format,
            weights: imported.weights,
            weights_fault: imported.weights_fault,
            vertex_columns: imported.vertex_columns,
            edge_columns: imported.edge_columns,
            notes: imported.notes,
            flags: files.flags,
            shared,
            own,
            bytes,
            created_at: timestamp(created),
        }
    }
}

impl App {
    /// Parses the files in a draft, and keeps them.
    pub async fn add_graph(&self, caller: &Caller, files: GraphFiles, draft: Draft) -> Result<Graph> {
        let id = files.id();
        if let Some(known) = self.store.find_upload::<GraphDetails>(caller, &id).await?.filter(|upload| upload.own) {
            return Ok(known.into());
        }
        let bytes: u64 = files.edges.iter().chain(&files.vertices).map(|file| file.bytes).sum();
        let (most, limit) = (self.most_memory(caller), self.config.job_timeout);
        let mut memory =
            most.min((bytes as usize).saturating_mul(MEMORY_PER_BYTE).saturating_add(self.config.base_memory()));
        let over =
            |limit: String| Err(Error::too_large(format!("reading the graph takes more than the limit of {limit}")));
        let imported = loop {
            let task = Task::Import { object: draft.key.clone(), files: files.clone().into() };
            match self.perform_for_upload(caller, task, memory, limit).await {
                Ok(imported) => break serde_json::from_str(imported.get())?,
                Err(Failure::Memory(_)) if memory < most => memory = most.min(memory.max(1 << 20).saturating_mul(4)),
                Err(Failure::Memory(_)) => return over(format!("{} of memory", ByteSize(most as u64))),
                Err(Failure::Time) => return over(humantime::format_duration(limit).to_string()),
                Err(Failure::Usage(message)) => return Err(Error::bad(message)),
                Err(Failure::Other(message)) => return Err(Error::internal(message)),
            }
        };
        Ok(self.store.add_upload(caller, id, draft, GraphDetails { files, imported }).await?.into())
    }
}
