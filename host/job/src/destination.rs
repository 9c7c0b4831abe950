//! Where bytes go. A file appears whole or not at all; a stream is written in place.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{self, Path, PathBuf};

use graphhost_stores::{Address, Upload};

use crate::store::failure;
use crate::{Error, Staged};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// A place that has been checked to be writable.
#[derive(Debug)]
pub struct Destination {
    named: PathBuf,
    place: Place,
}

#[derive(Debug, PartialEq)]
enum Place {
    Stdout,
    Stderr,
    /// A device, a pipe or an inherited descriptor.
    Stream(PathBuf),
    /// A regular file, present or not, with every link resolved.
    File(PathBuf),
    /// A file in S3 or HDFS.
    Object(Address),
}

impl Destination {
    /// Checks `path`, or stdout for `-`, without changing it.
    pub fn new(path: &Path) -> Result<Self, Error> {
        if let Some(address) = Address::of(path).map_err(failure)? {
            if !address.kind().holds_files() {
                return Err(Error::Usage(format!("{address} is a database; name a file")));
            }
            drop(Upload::begin(&address).map_err(failure)?);
            return Ok(Self { named: address.to_string().into(), place: Place::Object(address) });
        }
        let refused = |error: io::Error| Error::Usage(format!("cannot write {}: {error}", path.display()));
        let place = if path == Path::new("-") { Place::Stdout } else { resolve(path).map_err(refused)? };
        if let Place::File(target) = &place {
            // A rename would replace a file that its owner has made read-only.
            if target.exists() {
                File::options().write(true).open(target).map_err(refused)?;
            }
            drop(Staged::default().create(target).map_err(refused)?);
        }
        Ok(Self { named: path.to_owned(), place })
    }

    /// Whether bytes go out as they are written, instead of into a file.
    pub fn is_stream(&self) -> bool {
        !matches!(self.place, Place::File(_) | Place::Object(_))
    }

    /// Whether this is standard output, under any of its names.
    pub fn is_stdout(&self) -> bool {
        self.place == Place::Stdout
    }

    /// Whether a person is reading what is written here.
    pub fn is_terminal(&self) -> bool {
        match &self.place {
            Place::Stdout => io::stdout().is_terminal(),
            Place::Stderr => io::stderr().is_terminal(),
            // Opening a pipe to ask would wait for its reader, and then tell it that all is written.
            Place::Stream(path) => ["/dev/tty", "/dev/pts/"].iter().any(|tty| path.to_string_lossy().starts_with(tty)),
            Place::File(_) | Place::Object(_) => false,
        }
    }

    /// Whether writing here would replace the file at `path`, under any of its names.
    pub fn replaces(&self, path: &Path) -> bool {
        let Place::File(target) = &self.place else { return false };
        path.is_file() && same_file::is_same_file(target, path).unwrap_or(false)
    }

    /// Whether writing here would replace the file in S3 or HDFS that has this URL.
    pub(crate) fn replaces_object(&self, other: &Address) -> bool {
        matches!(&self.place, Place::Object(address) if other.overlaps(address))
    }

    /// Whether both would write the same file.
    pub fn collides_with(&self, other: &Self) -> bool {
        !self.is_stream() && self.place == other.place
    }

    /// Writes everything, but leaves a file under a temporary name until it is [committed](crate::commit).
    ///
    /// A reader that closes its pipe has had all it wants, which is no failure.
    pub fn stage(&self, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), Error>) -> Result<Staged, Error> {
        let (mut staged, mut upload) = (Staged::default(), None);
        let written = self.open(&mut staged, &mut upload).map_err(Error::Io).and_then(|out| {
            let mut out = BufWriter::with_capacity(1 << 16, out);
            write(&mut out)?;
            Ok(out.flush()?)
        });
        match written {
            Err(Error::Io(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(staged),
            Err(Error::Io(error)) => Err(Error::Failed(format!("cannot write {self}: {error}"))),
            other => other.map(|()| upload.map_or(staged, |upload| upload.finish().into())),
        }
    }

    fn open<'a>(&self, staged: &mut Staged, upload: &'a mut Option<Upload>) -> io::Result<Box<dyn Write + Send + 'a>> {
        Ok(match &self.place {
            Place::Stdout => Box::new(io::stdout()),
            Place::Stderr => Box::new(io::stderr()),
            Place::Stream(path) => Box::new(File::options().append(true).open(path)?),
            Place::File(target) => Box::new(staged.create(target)?),
            Place::Object(address) => Box::new(upload.insert(Upload::begin(address).map_err(io::Error::other)?)),
        })
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Place::Stdout => formatter.write_str("standard output"),
            _ => self.named.display().fmt(formatter),
        }
    }
}

/// Follows links one at a time: the last may dangle, and one into `/proc` stands for a descriptor.
fn resolve(path: &Path) -> io::Result<Place> {
    if path.is_dir() || path.to_string_lossy().ends_with(path::is_separator) {
        return Err(io::Error::other("it is a folder; name a file"));
    }
    let mut path = path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::NotFound)?;
        let folder = folder.canonicalize()?;
        let resolved = folder.join(name);
        if folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd")) {
            return Ok(match name.to_str() {
                Some("1") => Place::Stdout,
                Some("2") => Place::Stderr,
                _ => Place::Stream(resolved),
            });
        }
        match fs::symlink_metadata(&resolved) {
            Ok(metadata) if metadata.is_symlink() => path = folder.join(fs::read_link(&resolved)?),
            Ok(metadata) if !metadata.is_file() => return Ok(Place::Stream(resolved)),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => return Ok(Place::File(resolved)),
        }
    }
    Err(io::Error::other("it is a loop of links"))
}
