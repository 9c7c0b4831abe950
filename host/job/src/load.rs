//! From paths, folders, globs, URLs and standard input to a graph.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use graphhost_formats::{Input, InputError, InputOptions, Needs, Summary};
use graphhost_graph::{Budget, Graph, SharedBytes};
use graphhost_stores::{Address, Holds, Object, Records, Tables};

use crate::store::file_of;

/// Deeper than any partitioned table, and the end of a cycle of links.
const DEEPEST_FOLDER: usize = 16;

/// Is told how many more bytes of the input have been read.
pub type Progress = Arc<dyn Fn(u64) + Send + Sync>;

/// The files and tables that a graph will be read from.
#[derive(Clone, Debug, Default)]
pub struct InputFiles {
    /// Those of the edges.
    pub edges: Vec<Source>,
    /// Those of the vertices.
    pub vertices: Vec<Source>,
    /// Records of edges or of vertices, besides those.
    pub records: Option<Records>,
}

/// One file or table of an input.
#[derive(Clone, Debug)]
pub struct Source {
    /// What messages call it. Its extension may decide its format.
    pub name: String,
    /// Where it is.
    pub place: Place,
    /// It is known for a regular file and for an object.
    pub size: Option<u64>,
}

/// Where a source is.
#[derive(Clone, Debug)]
pub enum Place {
    /// Standard input.
    Stdin,
    /// On this machine.
    File(PathBuf),
    /// In S3 or HDFS.
    Object(Object),
    /// In a database.
    Table(Address),
}

impl InputFiles {
    /// Expands each of `-`, a file, a folder, a glob or a URL, and reads nothing.
    ///
    /// In a folder or a glob, names that start with `.` or `_` are left out, as Hadoop and Spark leave them.
    pub(crate) fn find(edges: &[PathBuf], vertices: &[PathBuf]) -> Result<Self, InputError> {
        let all = |paths: &[PathBuf]| paths.iter().map(|path| expand(path)).collect::<Result<Vec<_>, _>>();
        let (mut edges, vertices) = (all(edges)?.concat(), all(vertices)?.concat());
        if edges.iter().chain(&vertices).filter(|source| matches!(source.place, Place::Stdin)).count() > 1 {
            return Err(InputError::new("standard input can be read only once").fix("give `-` for one input at most"));
        }
        // A folder may hold the vertex file beside the edges.
        if edges.len() > 1 {
            let real = |source: &Source| match &source.place {
                Place::File(path) => path.canonicalize().ok(),
                Place::Object(_) => Some(source.name.clone().into()),
                _ => None,
            };
            let of_vertices: Vec<_> = vertices.iter().filter_map(real).collect();
            edges.retain(|source| {
                of_vertices.is_empty() || real(source).is_none_or(|path| !of_vertices.contains(&path))
            });
        }
        Ok(Self { edges, vertices, records: None })
    }

    /// Every local file.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let of_records = self.records.as_ref().and_then(|records| file_of(&*records.store));
        self.edges.iter().chain(&self.vertices).filter_map(Source::path).map(Into::into).chain(of_records)
    }

    /// The URL of every table and object.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = &Address> {
        let of_sources = self.edges.iter().chain(&self.vertices).filter_map(|source| match &source.place {
            Place::Object(object) => Some(&object.address),
            Place::Table(address) => Some(address),
            Place::Stdin | Place::File(_) => None,
        });
        of_sources.chain(self.records.as_ref().and_then(|records| records.store.address()))
    }

    /// The size of all the input, unless some of it is a stream or in a database.
    pub fn total_bytes(&self) -> Option<u64> {
        self.edges
            .iter()
            .chain(&self.vertices)
            .map(|source| source.size)
            .chain(self.records.as_ref().map(|_| None))
            .sum()
    }
}

/// Reads a graph, on the current rayon pool.
pub(crate) fn load(
    files: &InputFiles,
    options: &InputOptions,
    needs: impl Into<Needs>,
    budget: &Budget,
    progress: Progress,
) -> Result<(Graph, Summary), InputError> {
    let tables = Tables::new(budget);
    let open = |holds| {
        let (tables, progress) = (&tables, &progress);
        move |source: &Source| source.open(tables, holds, progress.clone())
    };
    let (edges, vertices) = files.records.as_ref().map(|records| records.open(options)).transpose()?.unzip();
    let edges = edges.map(Ok).into_iter().chain(files.edges.iter().map(open(Holds::Edges)));
    let vertices = vertices.flatten().map(Ok).into_iter().chain(files.vertices.iter().map(open(Holds::Vertices)));
    graphhost_formats::read(edges, vertices, options, needs, budget)
}

fn expand(path: &Path) -> Result<Vec<Source>, InputError> {
    if path == Path::new("-") {
        return Ok(vec![Source { name: "standard input".into(), place: Place::Stdin, size: None }]);
    }
    match Address::of(path)? {
        Some(address) if address.kind().holds_files() => {
            let source = |object: Object| Source {
                name: object.address.to_string(),
                size: Some(object.size),
                place: Place::Object(object),
            };
            return Ok(Object::find(&address)?.into_iter().map(source).collect());
        }
        Some(address) => {
            return Ok(vec![Source { name: address.to_string(), place: Place::Table(address), size: None }]);
        }
        None => {}
    }
    let mut found = Vec::new();
    let pattern = path.to_str().filter(|text| text.contains(['*', '?', '[']) && !path.exists());
    if let Some(pattern) = pattern {
        let matches = glob::glob(pattern).map_err(|error| InputError::new(error.msg).in_file(pattern))?;
        for matched in matches {
            let matched = matched.map_err(|error| cannot_open(error.path(), error.error()))?;
            if !is_hidden(&matched) || is_hidden(path) {
                gather(matched, 0, &mut found)?;
            }
        }
    } else {
        gather(path.to_owned(), 0, &mut found)?;
    }
    if found.is_empty() {
        let cause =
            if pattern.is_some() { "no file matches this pattern" } else { "the folder holds no files to read" };
        return Err(InputError::new(cause).in_file(&path.to_string_lossy()));
    }
    Ok(found)
}

fn gather(path: PathBuf, depth: usize, found: &mut Vec<Source>) -> Result<(), InputError> {
    let metadata = fs::metadata(&path).map_err(|error| cannot_open(&path, &error))?;
    if !metadata.is_dir() {
        let (name, size) = (path.to_string_lossy().into_owned(), metadata.is_file().then_some(metadata.len()));
        found.push(Source { name, place: Place::File(path), size });
        return Ok(());
    } else if depth == DEEPEST_FOLDER {
        let cause = format!("folders are nested more than {DEEPEST_FOLDER} deep, which is the limit");
        return Err(InputError::new(cause).in_file(&path.to_string_lossy()));
    }
    let entries = fs::read_dir(&path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(|error| cannot_open(&path, &error))?;
    entries.sort();
    entries.into_iter().filter(|entry| !is_hidden(entry)).try_for_each(|entry| gather(entry, depth + 1, found))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'.' | b'_', ..]))
}

fn cannot_open(path: &Path, error: &io::Error) -> InputError {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder".to_owned(),
        _ => format!("cannot be opened: {error}"),
    };
    InputError::new(cause).in_file(&path.to_string_lossy())
}

impl Source {
    fn path(&self) -> Option<&Path> {
        match &self.place {
            Place::File(path) => Some(path),
            Place::Table(address) => address.file(),
            Place::Stdin | Place::Object(_) => None,
        }
    }

    /// Its bytes, unless it is a table.
    pub fn reader(&self) -> Result<Box<dyn Read + Send>, InputError> {
        Ok(match &self.place {
            Place::Stdin => Box::new(io::stdin()),
            Place::File(path) => Box::new(self.file(path)?),
            Place::Object(object) => object.reader()?,
            Place::Table(_) => return Err(InputError::new("is a table, and no file").in_file(&self.name)),
        })
    }

    fn file(&self, path: &Path) -> Result<File, InputError> {
        File::open(path).map_err(|error| cannot_open(Path::new(&self.name), &error))
    }

    fn open(&self, tables: &Tables, holds: Holds, progress: Progress) -> Result<Input, InputError> {
        Ok(match &self.place {
            Place::Table(address) => Input::table(&self.name, address.kind().name(), tables.open(address, holds)?),
            Place::File(path) if self.size.is_some_and(|size| size > 0) => {
                let file = Arc::new(self.file(path)?);
                Input::stream(&self.name, Reported { inner: file.clone(), progress }).with_map(move || map(&file))
            }
            _ => Input::stream(&self.name, Reported { inner: self.reader()?, progress }),
        })
    }
}

/// Mapping lets a stored graph be used at once, and be larger than memory.
#[expect(unsafe_code)]
pub fn map(file: &File) -> io::Result<SharedBytes> {
    // SAFETY: the mapping is only read. It is sound for as long as nobody rewrites the file in place, which
    // graphhost never does (it renames a new file over the old) and which the manual tells users not to do.
    unsafe { memmap2::Mmap::map(file) }.map(SharedBytes::new)
}

struct Reported<R> {
    inner: R,
    progress: Progress,
}

impl<R: Read> Read for Reported<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| (self.progress)(count as u64))
    }
}
