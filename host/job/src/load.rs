//! From paths, folders, globs and standard input to a graph.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use graphhost_formats::{Input, InputError, InputOptions, Needs, Summary};
use graphhost_graph::{Budget, Graph, SharedBytes};

/// Deeper than any partitioned table, and the end of a cycle of links.
const DEEPEST_FOLDER: usize = 16;

/// Is told how many more bytes of the input have been read.
pub type Progress = Arc<dyn Fn(u64) + Send + Sync>;

/// The files that a graph will be read from.
#[derive(Clone, Debug)]
pub struct InputFiles {
    /// Those of the edges.
    pub edges: Vec<Source>,
    /// Those of the vertices.
    pub vertices: Vec<Source>,
}

/// One file of an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// What messages call it. Its extension may decide its format.
    pub name: String,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    /// It is known for a regular file.
    pub size: Option<u64>,
}

impl InputFiles {
    /// Expands each of `-`, a file, a folder or a glob, and reads nothing.
    ///
    /// In a folder or a glob, names that start with `.` or `_` are left out, as Hadoop and Spark leave them.
    pub(crate) fn find(edges: &[PathBuf], vertices: &[PathBuf]) -> Result<Self, InputError> {
        let all = |paths: &[PathBuf]| paths.iter().map(|path| expand(path)).collect::<Result<Vec<_>, _>>();
        let (mut edges, vertices) = (all(edges)?.concat(), all(vertices)?.concat());
        if edges.iter().chain(&vertices).filter(|source| source.path.is_none()).count() > 1 {
            return Err(InputError::new("standard input can be read only once").fix("give `-` for one input at most"));
        }
        // A folder may hold the vertex file beside the edges.
        if edges.len() > 1 {
            let real = |source: &Source| source.path().and_then(|path| path.canonicalize().ok());
            let of_vertices: Vec<_> = vertices.iter().filter_map(real).collect();
            edges.retain(|source| {
                of_vertices.is_empty() || real(source).is_none_or(|path| !of_vertices.contains(&path))
            });
        }
        Ok(Self { edges, vertices })
    }

    /// Every file.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.edges.iter().chain(&self.vertices).filter_map(Source::path)
    }

    /// The size of all the input, unless some of it is a stream.
    pub fn total_bytes(&self) -> Option<u64> {
        self.edges.iter().chain(&self.vertices).map(|source| source.size).sum()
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
    let open = |source: &Source| source.open(progress.clone());
    graphhost_formats::read(files.edges.iter().map(open), files.vertices.iter().map(open), options, needs, budget)
}

fn expand(path: &Path) -> Result<Vec<Source>, InputError> {
    if path == Path::new("-") {
        return Ok(vec![Source { name: "standard input".into(), path: None, size: None }]);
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
        found.push(Source { name, path: Some(path), size });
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
        self.path.as_deref()
    }

    /// Its bytes.
    pub fn reader(&self) -> Result<Box<dyn Read + Send>, InputError> {
        Ok(self.file()?.map_or(Box::new(io::stdin()), |file| Box::new(file) as Box<dyn Read + Send>))
    }

    fn file(&self) -> Result<Option<File>, InputError> {
        self.path().map(File::open).transpose().map_err(|error| cannot_open(Path::new(&self.name), &error))
    }

    fn open(&self, progress: Progress) -> Result<Input, InputError> {
        let Some(file) = self.file()?.map(Arc::new) else {
            return Ok(Input::stream(&self.name, Reported { inner: io::stdin(), progress }));
        };
        let input = Input::stream(&self.name, Reported { inner: file.clone(), progress });
        Ok(if self.size.is_some_and(|size| size > 0) { input.with_map(move || map(&file)) } else { input })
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
