//! An output's format and compression, from its name.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use graphhost_answer::check_format;
use graphhost_export::{Format, Out, printable};
use graphhost_stores::{Address, DataStore};

use crate::gzip::Gzip;
use crate::store::failure;
use crate::{Destination, Error, Part, Staged};

/// Extensions that promise something which graphhost does not write.
const FOREIGN: [&str; 13] = ["7z", "bz2", "dot", "gv", "lz4", "ods", "orc", "png", "svg", "tar", "xls", "xz", "zip"];

/// Where to write, and in which format.
#[derive(Clone, Debug)]
pub enum Output {
    /// A place that has a name.
    At {
        /// A file, a store's URL, or `-` for standard output. A final `.gz` or `.zst` compresses a file.
        path: PathBuf,
        /// A file's format. The default comes from its extension, and is otherwise CSV.
        format: Option<Format>,
    },
    /// A store that gets a record for each vertex or, if its schema has two ends, for each edge.
    Records(Arc<dyn DataStore>),
}

/// What an output is to hold.
#[derive(Clone, Copy)]
pub(crate) enum Content {
    Result(Part),
    Graph,
    Vertices,
}

impl Content {
    fn check(self, format: Format) -> Result<(), String> {
        match self {
            Self::Result(part) => part.check(format),
            Self::Graph => check_format(format, "a graph", Format::holds_graphs),
            Self::Vertices => {
                check_format(format, "a table of vertices", |format| format.is_table() && format.holds_graphs())
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Zstd,
}

/// An output that can be written, in a format that suits it.
pub(crate) struct Target {
    pub destination: Destination,
    pub format: Format,
    compression: Option<Compression>,
}

impl Output {
    /// For an output that is a file.
    pub(crate) fn check(&self, content: Content) -> Result<Target, Error> {
        let Self::At { path, format } = self else { return Err(Error::Usage("records are no file".into())) };
        let address = Address::of(path).map_err(failure)?;
        let (name, shown) = match &address {
            Some(address) => (Path::new(address.path()), address.to_string()),
            None => (path.as_path(), path.display().to_string()),
        };
        let extension = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let compression = match extension(name).as_str() {
            "gz" => Some(Compression::Gzip),
            "zst" | "zstd" => Some(Compression::Zstd),
            _ => None,
        };
        let extension = extension(&if compression.is_some() { name.with_extension("") } else { name.into() });
        let refuse = |cause: String| Err(Error::Usage(format!("cannot write {shown}: {cause}")));
        if FOREIGN.contains(&extension.as_str()) {
            return refuse(format!("graphhost does not write .{extension} files; try .csv.gz, .parquet or .xlsx"));
        }
        let is_edge_list = matches!(content, Content::Graph) && extension == "txt";
        let default = if is_edge_list { Format::EdgeList } else { Format::Csv };
        let format = format.or(Format::from_extension(&extension)).unwrap_or(default);
        if let Err(cause) = content.check(format) {
            return refuse(cause);
        }
        if format.is_binary() && compression.is_some() {
            return refuse(format!("its readers do not expect {format} to be compressed; drop the last extension"));
        }
        let destination = Destination::new(path)?;
        if format.is_binary() && destination.is_terminal() {
            return Err(Error::Usage(format!("{format} is not for a terminal; name a file with --output")));
        }
        Ok(Target { destination, format, compression })
    }
}

impl Target {
    pub(crate) fn stage(&self, write: impl FnOnce(Out) -> Result<(), Error>) -> Result<Staged, Error> {
        self.destination.stage(|out| match self.compression {
            None if self.destination.is_terminal() => write(&mut Printable { out, partial: Vec::new() }),
            None => write(out),
            Some(Compression::Gzip) => {
                let mut encoder = Gzip::start(out)?;
                write(&mut encoder)?;
                Ok(encoder.finish()?)
            }
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                write(&mut encoder)?;
                Ok(encoder.do_finish()?)
            }
        })
    }
}

/// Keeps control characters in ids from a terminal.
struct Printable<'a> {
    out: Out<'a>,
    /// The start of a line, whose last character may not be whole yet.
    partial: Vec<u8>,
}

impl Write for Printable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Every text format ends with a line feed.
        let (lines, rest) = bytes.split_at(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1));
        if !lines.is_empty() {
            self.partial.extend_from_slice(lines);
            self.out.write_all(printable(&String::from_utf8_lossy(&std::mem::take(&mut self.partial))).as_bytes())?;
        }
        self.partial.extend_from_slice(rest);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
