//! An Avro file's header and its blocks.

use std::io::Read;
use std::ops::Range;

use apache_avro::{Codec, Schema};

use super::unreadable;
use crate::input::Text;
use crate::{InputError, shown};

/// Of a block, or of a value in the header.
const MOST_BYTES: usize = 256 << 20;
const LONGEST_NUMBER: usize = 10;

pub(super) struct Container {
    stream: Text,
    codec: Codec,
    marker: Vec<u8>,
    records: u64,
}

pub(super) struct Block {
    /// Those of its records, counted from 1.
    numbers: Range<u64>,
    bytes: Vec<u8>,
    codec: Codec,
}

impl Container {
    pub fn open(stream: Text) -> Result<(Self, Schema), InputError> {
        let (mut file, mut schema) = (Self { stream, codec: Codec::Null, marker: Vec::new(), records: 0 }, Vec::new());
        if file.exactly(4)? != b"Obj\x01" {
            return Err(unreadable(&"it is no container file"));
        }
        while let count @ (..=-1 | 1..) = file.long()? {
            // A count below zero comes with the entries' length.
            (count < 0).then(|| file.long()).transpose()?;
            for _ in 0..count.unsigned_abs() {
                match (&file.bytes()?[..], file.bytes()?) {
                    (b"avro.schema", value) => schema = value,
                    (b"avro.codec", value) => {
                        let name = String::from_utf8_lossy(&value);
                        file.codec = name.parse().map_err(|_| unreadable(&format!("its codec is {}", shown(&name))))?;
                    }
                    _ => {}
                }
            }
        }
        file.marker = file.exactly(16)?;
        Ok((file, Schema::parse_reader(&mut &schema[..]).map_err(|error| unreadable(&error))?))
    }

    pub fn next_block(&mut self) -> Result<Option<Block>, InputError> {
        if self.stream.peek(1)?.is_empty() {
            return Ok(None);
        }
        let count = u32::try_from(self.long()?).map_err(|_| damaged())?;
        let (bytes, first) = (self.bytes()?, self.records + 1);
        self.records += u64::from(count);
        let block = Block { numbers: first..self.records + 1, bytes, codec: self.codec };
        if self.exactly(16)? == self.marker { Ok(Some(block)) } else { Err(damaged()) }
    }

    fn long(&mut self) -> Result<i64, InputError> {
        let ahead = self.stream.peek(LONGEST_NUMBER)?;
        let mut rest = ahead;
        let (value, length) = (long(&mut rest).ok_or_else(damaged)?, ahead.len() - rest.len());
        self.exactly(length).map(|_| value)
    }

    fn bytes(&mut self) -> Result<Vec<u8>, InputError> {
        let length = usize::try_from(self.long()?).map_err(|_| damaged())?;
        if length > MOST_BYTES {
            return Err(unreadable(&format!("a block is larger than {} MiB, which is the limit", MOST_BYTES >> 20)));
        }
        self.exactly(length)
    }

    fn exactly(&mut self, length: usize) -> Result<Vec<u8>, InputError> {
        let mut bytes = Vec::new();
        (&mut self.stream).take(length as u64).read_to_end(&mut bytes)?;
        if bytes.len() == length { Ok(bytes) } else { Err(damaged()) }
    }
}

impl Block {
    /// The numbers of its records, and their bytes.
    pub fn unpacked(mut self) -> Result<(Range<u64>, Vec<u8>), InputError> {
        self.codec.decompress(&mut self.bytes).map_err(|error| unreadable(&error))?;
        // Only records of nothing but nulls take no byte.
        let is_plausible = self.numbers.end - self.numbers.start <= self.bytes.len() as u64;
        if is_plausible { Ok((self.numbers, self.bytes)) } else { Err(damaged()) }
    }
}

/// A number in zigzag form, seven bits to a byte.
#[inline]
pub(super) fn long(bytes: &mut &[u8]) -> Option<i64> {
    let mut value = 0u64;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some((value >> 1) as i64 ^ -((value & 1) as i64));
        }
    }
    None
}

fn damaged() -> InputError {
    unreadable(&"it is damaged or cut short")
}
