//! The parts of a `.ghg` file, each checked as it is taken into use.

use bytemuck::Pod;
use graphhost_graph::{
    self as graph, Adjacency, Budget, Buffer, INCOMING, IdList, OUTGOING, SharedBytes, Stop, Texts, VertexColumn,
    Vertices,
};
use rayon::prelude::*;

use super::{Column, Ids, Lists, Section, Strings};

/// Small enough that the values are still in cache when their checksum has been taken.
const CHUNK_BYTES: usize = 256 << 10;

pub(super) struct Sections {
    pub bytes: SharedBytes,
    /// What messages call the file.
    pub name: String,
    pub vertices: u32,
    /// No weight is below this.
    pub least_weight: f64,
}

impl Sections {
    pub fn damaged(&self, part: &str, fault: &str) -> Stop {
        Stop::Damaged(format!("{} is damaged: its {part} {fault}", self.name))
    }

    pub fn invalid(&self, part: &str) -> Stop {
        self.damaged(part, "are not valid")
    }

    /// A section's values, in place, once it has passed its checksum and each run of them has passed `is_valid`.
    pub fn array<T: Pod + Sync>(
        &self,
        section: Section,
        part: &str,
        is_valid: impl Fn(&[T]) -> bool + Sync,
        budget: &Budget,
    ) -> Result<Buffer<T>, Stop> {
        let Section { start, bytes, crc32 } = section;
        let end = start.checked_add(bytes).filter(|&end| end <= self.bytes.len() as u64);
        let end = end.filter(|_| bytes.is_multiple_of(size_of::<T>() as u64));
        let bytes =
            self.bytes.slice(start as usize..end.ok_or_else(|| self.damaged(part, "are out of bounds"))? as usize);
        let values = Buffer::<T>::shared(bytes.clone(), budget).map_or_else(|| aligned_copy(&bytes, budget), Ok)?;

        let check = |chunk: &[T]| {
            let mut checksum = crc32fast::Hasher::new();
            checksum.update(bytemuck::cast_slice(chunk));
            budget.check().map(|()| (checksum, is_valid(chunk)))
        };
        let join = |(mut checksum, valid): (crc32fast::Hasher, bool), (next, next_valid)| {
            checksum.combine(&next);
            Ok((checksum, valid && next_valid))
        };
        let chunks = values.par_chunks(CHUNK_BYTES / size_of::<T>()).map(check);
        let (checksum, valid) = chunks.try_reduce(|| (crc32fast::Hasher::new(), true), join)?;
        match (checksum.finalize() == crc32, valid) {
            (true, true) => Ok(values),
            (true, false) => Err(self.invalid(part)),
            (false, _) => Err(self.damaged(part, "do not match their checksum")),
        }
    }

    pub fn vertices(&self, ids: &Ids, typed: bool, stored: Vec<Column>, budget: &Budget) -> Result<Vertices, Stop> {
        let list = match ids {
            Ids::Integers(section) => IdList::Integers(self.array(*section, "ids", |_| true, budget)?),
            Ids::LongIntegers(strings) => IdList::LongIntegers(self.strings(strings, "ids", budget)?),
            Ids::Texts(strings) => IdList::Texts(self.strings(strings, "ids", budget)?),
        };
        let ids = graph::Ids::from_list(list, typed).filter(|ids| ids.len() == self.vertices as usize);
        let ids = ids.ok_or_else(|| self.invalid("ids"))?;
        let mut columns = Vec::new();
        for Column { name, kind, values } in stored {
            let values = Some(self.strings(&values, "columns", budget)?).filter(|values| kind.fits(values));
            columns.push(VertexColumn { name, kind, values: values.ok_or_else(|| self.invalid("columns"))? });
        }
        Ok(Vertices { ids, columns })
    }

    /// A string for each vertex.
    fn strings(&self, strings: &Strings, part: &str, budget: &Budget) -> Result<Texts, Stop> {
        let texts = self.any_strings(strings, part, budget)?;
        if texts.len() == self.vertices as usize { Ok(texts) } else { Err(self.invalid(part)) }
    }

    pub fn any_strings(&self, strings: &Strings, part: &str, budget: &Budget) -> Result<Texts, Stop> {
        let offsets = self.array(strings.offsets, part, |_| true, budget)?;
        Texts::from_parts(offsets, self.array(strings.text, part, |_| true, budget)?).ok_or_else(|| self.invalid(part))
    }

    pub fn are_vertices(&self, values: &[u32]) -> bool {
        // Folding without stopping early lets such loops use vectors.
        values.iter().fold(true, |all, &value| all & (value < self.vertices))
    }

    /// A list for each vertex.
    pub fn lists(&self, lists: Lists, part: &str, budget: &Budget) -> Result<Adjacency, Stop> {
        let usable = self.least_weight..=f64::MAX;
        let are_weights = |weights: &[f64]| weights.iter().fold(true, |all, weight| all & usable.contains(weight));
        let are_marks =
            |marks: &[u8]| marks.iter().fold(true, |all, mark| all & (1..=OUTGOING | INCOMING).contains(mark));
        let adjacency = Adjacency::from_parts(
            self.array(lists.offsets, part, |_| true, budget)?,
            self.array(lists.targets, part, |targets| self.are_vertices(targets), budget)?,
            lists.weights.map(|weights| self.array(weights, part, are_weights, budget)).transpose()?,
            lists.directions.map(|marks| self.array(marks, part, are_marks, budget)).transpose()?,
        );
        adjacency.filter(|lists| lists.vertex_count() == self.vertices as usize).ok_or_else(|| self.invalid(part))
    }
}

/// For bytes that a program handed over at an odd address. A mapped file's never are.
fn aligned_copy<T: Pod>(bytes: &[u8], budget: &Budget) -> Result<Buffer<T>, Stop> {
    let mut values = Buffer::<T>::zeroed(bytes.len() / size_of::<T>(), budget)?;
    bytemuck::cast_slice_mut(&mut values).copy_from_slice(bytes);
    Ok(values)
}
