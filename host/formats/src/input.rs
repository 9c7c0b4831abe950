//! One file or stream, from its raw bytes to decompressed bytes or UTF-8 text.

use std::io::{self, BufRead, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use graphhost_graph::{Budget, Reservation, SharedBytes};

use crate::{Format, InputError, Rows, Sink};

/// An archive may expand to this many times its size, plus [`FREE_EXPANSION`] bytes. Edge lists stay below 50.
const MOST_EXPANSION: u64 = 400;
const FREE_EXPANSION: u64 = 128 << 20;
const MARKER_BYTES: usize = 4096;
const BUFFER_BYTES: usize = 64 << 10;

type Reader = Box<dyn Read + Send>;
type Mapper = Box<dyn FnOnce() -> io::Result<SharedBytes> + Send>;

/// A named source of bytes, or of rows.
pub struct Input {
    name: String,
    stream: Text,
    mapper: Option<Mapper>,
    /// A database's table, and the kind of database.
    pub(crate) table: Option<(Box<dyn Rows>, &'static str)>,
}

impl Input {
    /// Bytes that can be read once, in order. The name is shown in messages, and its extension hints at the format.
    pub fn stream(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), stream: Text::new(reader), mapper: None, table: None }
    }

    /// A table in a kind of database. The name is shown in messages.
    pub fn table(name: impl Into<String>, store: &'static str, rows: Box<dyn Rows>) -> Self {
        Self { table: Some((rows, store)), ..Self::stream(name, io::empty()) }
    }

    /// Bytes that are in memory already.
    pub fn from_bytes(name: impl Into<String>, bytes: SharedBytes) -> Self {
        Self::stream(name, io::Cursor::new(bytes.clone())).with_map(|| Ok(bytes))
    }

    /// Adds a way to get all the same bytes at once without copying them, for formats that are not read in order.
    pub fn with_map(self, map: impl FnOnce() -> io::Result<SharedBytes> + Send + 'static) -> Self {
        Self { mapper: Some(Box::new(map)), ..self }
    }

    /// The name given to it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Undoes any compression. From here on, reading ends when the budget is stopped.
    pub(crate) fn unpacked(self, budget: &Budget) -> Result<Self, InputError> {
        let Self { name, mut stream, mut mapper, table } = self;
        let mut magic = [0; 10];
        magic.iter_mut().zip(stream.peek(10)?).for_each(|(slot, &byte)| *slot = byte);
        let packed = Arc::new(AtomicU64::new(0));
        let raw = Metered { inner: Box::new(stream), budget: budget.clone(), total: packed.clone(), packed: None };
        let unsupported = |kind| {
            Err(InputError::new(format!("is {kind}")).fix("unpack it first; gzip and zstd are read as they are"))
        };
        let inner: Reader = match magic {
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(raw)),
            #[cfg(feature = "zstd")]
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Box::new(zstd::Decoder::new(raw)?),
            #[cfg(not(feature = "zstd"))]
            [0x28, 0xb5, 0x2f, 0xfd, ..] => {
                return Err(InputError::new("is compressed with zstd, which this build cannot read"));
            }
            [b'P', b'K', 3, 4, ..] => {
                return Err(
                    InputError::new("is a zip archive or a workbook").fix("unpack it, or save the sheet as CSV")
                );
            }
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', b'&', b'S', b'Y'] => return unsupported("compressed with bzip2"),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => return unsupported("compressed with xz"),
            _ => return Ok(Self { name, stream: Text::new(raw), mapper, table }),
        };
        mapper.take();
        let expanded = Metered { inner, budget: budget.clone(), total: Arc::default(), packed: Some(packed) };
        Ok(Self { name, stream: Text::new(expanded), mapper, table })
    }

    pub(crate) fn is_empty(&mut self) -> Result<bool, InputError> {
        Ok(self.stream.peek(1)?.is_empty())
    }

    /// The first bytes, not yet decoded.
    pub(crate) fn head(&mut self) -> Result<&[u8], InputError> {
        Ok(self.stream.peek(MARKER_BYTES)?)
    }

    pub(crate) fn detect_format(&mut self) -> Result<Format, InputError> {
        // Read as a table, its `# vertex` lines would pass for comments.
        if Format::extension_of(&self.name) == "lgl" {
            return Err(InputError::new("is in the LGL format, which is not read").fix("save it as NCOL or GraphML"));
        }
        Ok(Format::detect(&self.name, self.stream.peek(MARKER_BYTES)?))
    }

    /// The input as UTF-8 with no byte order mark. Bytes that need no decoding are not checked.
    pub(crate) fn text(self, sink: &Sink) -> Result<Text, InputError> {
        let mut text = self.stream;
        if text.peek(MARKER_BYTES)?.get(257..263).is_some_and(|magic| magic == b"ustar\0" || magic == b"ustar ") {
            return Err(InputError::new("is a tar archive").fix("unpack it first"));
        }
        let marked = encoding_rs::Encoding::for_bom(text.peek(3)?);
        text.consume(marked.map_or(0, |(_, length)| length));
        let encoding = marked.map(|(encoding, _)| encoding).or(sink.options().encoding.map(|encoding| encoding.0));
        if let Some(encoding) = encoding.filter(|&encoding| encoding != encoding_rs::UTF_8) {
            sink.note(format!("decoded from {}", encoding.name()));
            text = Text::new(encoding_rs_io::DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(text));
        }
        if text.peek(MARKER_BYTES)?.contains(&0) {
            let fix = "if it is text, name its encoding, as in --encoding utf-16le; otherwise pass --format";
            return Err(InputError::new("holds zero bytes, so it is not UTF-8 text").fix(fix));
        }
        Ok(text)
    }

    /// The bytes as they come, not decoded.
    #[cfg(feature = "avro")]
    pub(crate) fn into_stream(self) -> Text {
        self.stream
    }

    /// The whole input. If it has to be read into memory, that is charged to the budget.
    pub(crate) fn bytes(mut self, sink: &Sink) -> Result<SharedBytes, InputError> {
        if let Some(map) = self.mapper {
            return Ok(map()?);
        }
        let mut whole = Whole { words: Vec::new(), len: 0, charge: sink.budget().empty_reservation() };
        loop {
            if whole.len == size_of_val(whole.words.as_slice()) {
                let bytes = whole.len + BUFFER_BYTES.max(whole.len / 4).next_multiple_of(8);
                whole.charge.resize(bytes)?;
                whole.words.reserve_exact(bytes / 8 - whole.words.len());
                whole.words.resize(bytes / 8, 0);
            }
            match self.stream.read(&mut bytemuck::cast_slice_mut(&mut whole.words)[whole.len..])? {
                0 => return Ok(SharedBytes::new(whole)),
                count => whole.len += count,
            }
        }
    }
}

/// Bytes that are aligned for any number, as a mapped file's are.
struct Whole {
    words: Vec<u64>,
    len: usize,
    charge: Reservation,
}

impl std::ops::Deref for Whole {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }
}

/// Counts bytes, and fails when the job is stopped or they are too many for the archive that they come from.
struct Metered {
    inner: Reader,
    budget: Budget,
    total: Arc<AtomicU64>,
    packed: Option<Arc<AtomicU64>>,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = loop {
            self.budget.check().map_err(|stop| io::Error::other(InputError::from(stop)))?;
            match self.inner.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error)
                    if self.packed.is_some() && error.get_ref().is_none_or(|inner| !inner.is::<InputError>()) =>
                {
                    return Err(io::Error::other(InputError::new(format!(
                        "the archive is damaged or cut short ({error})"
                    ))));
                }
                result => break result?,
            }
        };
        let total = self.total.fetch_add(count as u64, Relaxed);
        if self.packed.as_ref().is_some_and(|packed| total > FREE_EXPANSION + MOST_EXPANSION * packed.load(Relaxed)) {
            let error =
                InputError::new(format!("expands to more than {MOST_EXPANSION} times its size, which is the limit"));
            return Err(io::Error::other(error.fix("if that is expected, unpack it first")));
        }
        Ok(count)
    }
}

/// A buffered stream that can be looked into as far as is needed.
pub(crate) struct Text {
    inner: Reader,
    buffer: Vec<u8>,
    consumed: usize,
    ended: bool,
}

impl Text {
    pub fn new(reader: impl Read + Send + 'static) -> Self {
        Self { inner: Box::new(reader), buffer: Vec::new(), consumed: 0, ended: false }
    }

    /// The next `count` bytes, or all that are left, without consuming them.
    pub fn peek(&mut self, count: usize) -> io::Result<&[u8]> {
        let missing = count.saturating_sub(self.buffer.len() - self.consumed);
        if missing > 0 && !self.ended {
            self.buffer.drain(..std::mem::take(&mut self.consumed));
            self.ended = (&mut self.inner).take(missing as u64).read_to_end(&mut self.buffer)? < missing;
        }
        let rest = &self.buffer[self.consumed..];
        Ok(&rest[..count.min(rest.len())])
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.consumed == self.buffer.len() && !self.ended {
            return self.inner.read(buffer);
        }
        let count = (&self.buffer[self.consumed..]).read(buffer)?;
        self.consumed += count;
        Ok(count)
    }
}

impl BufRead for Text {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.buffer.len() {
            self.peek(BUFFER_BYTES)?;
        }
        Ok(&self.buffer[self.consumed..])
    }

    fn consume(&mut self, count: usize) {
        self.consumed += count;
    }
}
