//! Sending what the server lacks.

use std::io::{self, BufReader, Cursor, Read};

use graphhost_api::{Algorithm, Fingerprint, Graph, InputFlags, algorithm_id, graph_id};
use graphhost_job::{Error, InputFiles, Phase, Source, Watcher};
use ureq::SendBody;

use crate::call::with_query;
use crate::{Client, RemoteWatcher};

impl Client {
    /// A bundled algorithm goes by its content too, since the server may be another release.
    pub(crate) fn provide_algorithm(&self, name_or_path: &str) -> Result<Algorithm, Error> {
        let component = graphhost_job::Algorithm::component(name_or_path)?;
        let upload =
            || self.post(&with_query("/algorithms", &[("name", name_or_path)]), "application/wasm", &*component);
        Ok(self.find(&format!("/algorithms/{}", algorithm_id(&component)))?.map_or_else(upload, Ok)?)
    }

    pub(crate) fn provide_graph(
        &self,
        files: &InputFiles,
        flags: &InputFlags,
        watcher: &dyn RemoteWatcher,
    ) -> Result<Graph, Error> {
        let bytes = files.total_bytes();
        // A stream can be read only once, so it is always sent.
        if bytes.is_some() {
            watcher.phase(Phase::Reading { bytes });
            let id = graph_id(flags, &fingerprints(&files.edges, watcher)?, &fingerprints(&files.vertices, watcher)?);
            if let Some(graph) = self.find(&format!("/graphs/{id}"))? {
                return Ok(graph);
            }
        }
        watcher.uploading(bytes);
        let random = || getrandom::u64().map_err(|error| Error::Failed(error.to_string()));
        let boundary = format!("graphhost-{:016x}{:016x}", random()?, random()?);
        let parts =
            files.edges.iter().map(|file| ("edges", file)).chain(files.vertices.iter().map(|file| ("vertices", file)));
        let mut form =
            Form { parts, boundary: &boundary, current: Box::new(io::empty()), is_closed: false, fault: None, watcher };
        let content_type = format!("multipart/form-data; boundary={boundary}");
        let uploaded = self.post(&with_query("/graphs", flags), &content_type, SendBody::from_reader(&mut form));
        form.fault.map_or_else(|| Ok(uploaded?), Err)
    }
}

fn fingerprints(files: &[Source], watcher: &dyn Watcher) -> Result<Vec<(String, String)>, Error> {
    let fingerprint = |file: &Source| {
        let reader = BufReader::with_capacity(1 << 18, Counted { file, reader: file.reader()?, watcher });
        Ok((file.name.clone(), Fingerprint::of(reader).map_err(|error| Error::Usage(error.to_string()))?))
    };
    files.iter().map(fingerprint).collect()
}

struct Counted<'a> {
    file: &'a Source,
    reader: Box<dyn Read + Send>,
    watcher: &'a dyn Watcher,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let named =
            |error: io::Error| io::Error::new(error.kind(), format!("{}: cannot be read: {error}", self.file.name));
        self.reader.read(buffer).inspect(|&count| self.watcher.read(count as u64)).map_err(named)
    }
}

/// A `multipart/form-data` body that opens each file when its turn comes.
struct Form<'a, P> {
    parts: P,
    boundary: &'a str,
    current: Box<dyn Read + 'a>,
    is_closed: bool,
    /// Why a file could not be read, which is no fault of the connection.
    fault: Option<Error>,
    watcher: &'a dyn RemoteWatcher,
}

impl<'a, P: Iterator<Item = (&'static str, &'a Source)>> Form<'a, P> {
    fn fill(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current.read(buffer)?;
            if count > 0 || self.is_closed || buffer.is_empty() {
                return Ok(count);
            }
            let Self { boundary, watcher, .. } = *self;
            self.current = match self.parts.next() {
                Some((part, file)) => {
                    let name = file.name.replace(|letter: char| letter.is_control() || "\"\\".contains(letter), "_");
                    let head = format!(
                        "--{boundary}\r\nContent-Disposition: form-data; name=\"{part}\"; filename=\"{name}\"\r\n\r\n"
                    );
                    let bytes = Counted { file, reader: file.reader().map_err(io::Error::other)?, watcher };
                    Box::new(Cursor::new(head).chain(bytes).chain(&b"\r\n"[..]))
                }
                None => {
                    self.is_closed = true;
                    watcher.phase(Phase::Building);
                    Box::new(Cursor::new(format!("--{boundary}--\r\n")))
                }
            };
        }
    }
}

impl<'a, P: Iterator<Item = (&'static str, &'a Source)>> Read for Form<'a, P> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill(buffer).inspect_err(|error| self.fault = Some(Error::Usage(error.to_string())))
    }
}
