//! Values that all vertices contribute to.

use std::fmt;

use graphhost_contract::manifest::Aggregator;
use graphhost_contract::{Fold, Manifest, Number, frame, tag};

use crate::codec::{Reader, Writer};
use crate::{Error, Reply, records};

/// Every block is given a copy of each text.
const LONGEST_TEXT: usize = 1 << 20;

/// An aggregator's value.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
pub enum Aggregate {
    /// That of an `overwrite` aggregator that was given none.
    Unset,
    /// A whole number.
    Integer(i64),
    /// A real number.
    Float(f64),
    /// True or false.
    Boolean(bool),
    /// All that was appended.
    Text(String),
}

impl Aggregate {
    fn from_bits(declared: &Aggregator, bits: u64) -> Self {
        match declared.number {
            _ if declared.fold == Fold::Overwrite && bits == Fold::NOTHING => Self::Unset,
            Number::Integer => Self::Integer(bits.cast_signed()),
            Number::Float => Self::Float(f64::from_bits(bits)),
            Number::Boolean => Self::Boolean(bits != 0),
        }
    }
}

impl fmt::Display for Aggregate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unset => formatter.write_str("none"),
            Self::Integer(value) => value.fmt(formatter),
            Self::Float(value) => fmt::Debug::fmt(value, formatter),
            Self::Boolean(value) => value.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

/// A value for each aggregator. Numbers are kept as the bits that cross to the guest.
#[derive(Debug)]
pub(crate) struct Totals {
    pub numbers: Vec<u64>,
    texts: Vec<String>,
}

impl Totals {
    pub fn new(manifest: &Manifest) -> Self {
        let numbers = manifest.aggregators.iter().map(|declared| declared.fold.identity(declared.number)).collect();
        Self { numbers, texts: vec![String::new(); manifest.text_aggregators.len()] }
    }

    /// Forgets what was added, except to persistent aggregators if `keep_persistent`.
    #[inline]
    pub fn reset(&mut self, manifest: &Manifest, keep_persistent: bool) {
        for (total, declared) in self.numbers.iter_mut().zip(&manifest.aggregators) {
            if !(keep_persistent && declared.persistent) {
                *total = declared.fold.identity(declared.number);
            }
        }
        for (text, declared) in self.texts.iter_mut().zip(&manifest.text_aggregators) {
            if !(keep_persistent && declared.persistent) {
                *text = String::new();
            }
        }
    }

    #[inline]
    pub fn add(&mut self, other: &Self, manifest: &Manifest) -> Result<(), Error> {
        self.fold(other.numbers.iter().copied(), manifest);
        other.texts.iter().enumerate().try_for_each(|(index, text)| self.append(index, text, manifest))
    }

    /// Adds what a block contributes.
    #[inline]
    pub fn add_reply(&mut self, reply: &Reply, manifest: &Manifest) -> Result<(), Error> {
        self.fold(replied(reply, self.numbers.len())?, manifest);
        self.append_reply(reply, manifest)
    }

    /// Takes the master's values.
    pub fn set_reply(&mut self, reply: &Reply, manifest: &Manifest) -> Result<(), Error> {
        let replied = replied(reply, self.numbers.len())?;
        self.numbers.iter_mut().zip(replied).for_each(|(value, replied)| *value = replied);
        if reply.column(tag::TEXT_AGGREGATES).is_empty() {
            return Ok(());
        }
        self.texts.iter_mut().for_each(String::clear);
        self.append_reply(reply, manifest)
    }

    #[inline]
    fn fold(&mut self, values: impl Iterator<Item = u64>, manifest: &Manifest) {
        for ((declared, total), value) in manifest.aggregators.iter().zip(&mut self.numbers).zip(values) {
            *total = declared.fold.apply(declared.number, *total, value);
        }
    }

    #[inline]
    fn append_reply(&mut self, reply: &Reply, manifest: &Manifest) -> Result<(), Error> {
        let column = reply.column(tag::TEXT_AGGREGATES);
        records::check_count(column, self.texts.len(), None, "aggregated texts")?;
        for (index, text) in frame::each(column).enumerate() {
            let text = str::from_utf8(text).map_err(|_| Error::BadReply("an aggregated text is not UTF-8".into()))?;
            self.append(index, text, manifest)?;
        }
        Ok(())
    }

    fn append(&mut self, index: usize, more: &str, manifest: &Manifest) -> Result<(), Error> {
        if self.texts[index].len() + more.len() > LONGEST_TEXT {
            let name = &manifest.text_aggregators[index].name;
            return Err(Error::Guest(format!("puts more than 1 MiB of text in its aggregator `{name}`")));
        }
        self.texts[index] += more;
        Ok(())
    }

    #[inline]
    pub fn text_bytes(&self) -> usize {
        self.texts.iter().map(String::len).sum()
    }

    /// The `TEXT_AGGREGATES` column.
    #[inline]
    pub fn frames(&self) -> Vec<u8> {
        let mut column = Vec::new();
        self.texts.iter().for_each(|text| frame::write(&mut column, |out| out.extend_from_slice(text.as_bytes())));
        column
    }

    pub fn named(&self, manifest: &Manifest) -> Vec<(String, Aggregate)> {
        let numbers = manifest.aggregators.iter().zip(&self.numbers);
        let numbers = numbers.map(|(declared, &bits)| (declared.name.clone(), Aggregate::from_bits(declared, bits)));
        let texts = manifest.text_aggregators.iter().zip(&self.texts);
        numbers.chain(texts.map(|(declared, text)| (declared.name.clone(), Aggregate::Text(text.clone())))).collect()
    }

    pub fn write(&self, out: &mut Writer) {
        out.array(&self.numbers);
        self.texts.iter().for_each(|text| out.array(text.as_bytes()));
    }

    pub fn read(&mut self, from: &mut Reader) -> Result<(), Error> {
        from.fill(&mut self.numbers)?;
        self.texts.iter_mut().try_for_each(|text| from.text().map(|read| *text = read))
    }
}

#[inline]
fn replied(reply: &Reply, count: usize) -> Result<impl Iterator<Item = u64> + use<'_>, Error> {
    let column = reply.exactly(tag::AGGREGATES, count * 8, "aggregator values")?;
    Ok(column.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)))
}
