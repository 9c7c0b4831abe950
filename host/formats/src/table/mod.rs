//! Delimited text: tables of edges, tables of vertices and adjacency lists.

mod adjacency;
mod cells;
mod columns;
mod dialect;
mod dictionary;
mod header;
mod integers;
mod layout;
mod names;
mod plain;
mod preview;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod probe;
mod rows;
mod sample;
#[cfg(test)]
pub(crate) mod tests;
mod vertices;
mod weights;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(crate) use self::adjacency::read_adjacency;
pub(crate) use self::columns::{Roles, choose_columns, directedness};
pub(crate) use self::dialect::Dialect;
use self::dialect::{Parser, Row};
use self::layout::{Doubt, Layout, Start};
pub(crate) use self::names::{Likeness, is_weight, likeness};
pub use self::preview::preview;
use self::rows::EdgeReader;
use self::sample::Sample;
pub(crate) use self::vertices::choose_id_column;
pub(crate) use self::weights::{Marks, Notation};
use crate::batch::Batch;
use crate::blocks::{Block, Blocks, Lines};
use crate::input::Text;
use crate::wanted::Wanted;
use crate::{Input, InputError, Sink};

/// The tables of one graph. Some questions about them can be settled only when all have been read.
#[derive(Default)]
pub(crate) struct Tables {
    /// That of the last part file with rows.
    layout: Option<Layout>,
    vertex_layout: Option<vertices::Layout>,
    doubt: Option<Doubt>,
    doubt_is_settled: AtomicBool,
    /// Those of the weights, and then those of each edge input.
    marks: Vec<Marks>,
}

impl Tables {
    pub fn read_edges(&mut self, input: Input, sink: &Sink) -> Result<(), InputError> {
        let name = input.name().to_owned();
        self.read_blocks(Blocks::new(input.text(sink)?, None), &name, true, sink)
    }

    fn read_blocks(
        &mut self,
        mut blocks: Blocks,
        name: &str,
        use_fast_path: bool,
        sink: &Sink,
    ) -> Result<(), InputError> {
        let sample = Sample::take(&mut blocks, sink.options())?;
        let start = match &self.layout {
            None => Start::of(&sample, sink)?,
            Some(earlier) => Start::of_part(&sample, earlier, sink)?,
        };
        let Some(Start { layout, offset, doubt }) = start else { return Ok(()) };
        if let Some(doubt) = doubt {
            self.doubt = Some(Doubt { question: doubt.question.in_file(name), ..doubt });
        }
        blocks.start_rows(offset, layout.dialect);
        let readers = blocks.parallel(
            || EdgeReader::new(&layout, sink, use_fast_path),
            |reader, block| {
                self.look_for_doubted_ids(&block, &layout);
                reader.read(&block)
            },
        )?;
        self.marks.resize_with(1 + sink.edge_inputs().len(), Marks::default);
        for reader in readers {
            self.marks.iter_mut().zip(reader.finish()?).for_each(|(all, own)| all.absorb(own));
        }
        let nouns = ["weight".to_owned()].into_iter().chain(sink.edge_inputs().iter().map(Wanted::label));
        self.marks.iter_mut().zip(nouns).for_each(|(marks, noun)| marks.end_file(&noun, name));
        self.layout = Some(layout);
        Ok(())
    }

    fn open_doubt(&self) -> Option<&Doubt> {
        self.doubt.as_ref().filter(|_| !self.doubt_is_settled.load(Relaxed))
    }

    fn look_for_doubted_ids(&self, block: &Block, layout: &Layout) {
        let Some(Doubt { ids: [source, target], .. }) = self.open_doubt() else { return };
        let may_hold = |id: &str| id.contains('"') || block.text.contains(id);
        if may_hold(source) || may_hold(target) {
            let (mut parser, mut row, mut at) = (Parser::new(layout.dialect), Row::default(), 0);
            while parser.next(block.text.as_bytes(), &mut at, &mut row) {
                if header::mentions(&row, [layout.roles.source, layout.roles.target], [source, target]) {
                    return self.doubt_is_settled.store(true, Relaxed);
                }
            }
        }
    }

    pub fn read_vertices(&mut self, text: Text, sink: &Sink) -> Result<(), InputError> {
        let seen = |id: &str| {
            // Only the target counts: a list of vertices may have the heading of the sources on its first line.
            if self.doubt.as_ref().is_some_and(|doubt| doubt.ids[1] == id) {
                self.doubt_is_settled.store(true, Relaxed);
            }
        };
        let edge_separator = self.layout.as_ref().map(|layout| layout.dialect.separator);
        vertices::read(Blocks::new(text, None), edge_separator, &mut self.vertex_layout, seen, sink)
    }

    /// Asks whatever is still open.
    pub fn finish(self, sink: &Sink) -> Result<(), InputError> {
        let of_header = self.open_doubt().map(|doubt| doubt.question.clone());
        let mut marks = self.marks.into_iter().skip(usize::from(!sink.uses_weights()));
        of_header.or(marks.find_map(Marks::into_question)).map_or(Ok(()), Err)
    }
}

/// Gives every row to `add`, on as many threads as help. An error of `add` is a bad row; one of `check` ends the reading.
fn each_row(
    blocks: Blocks,
    dialect: Dialect,
    sink: &Sink,
    check: impl Fn(&Row) -> Result<(), InputError> + Sync,
    add: impl Fn(&Row, &mut Batch) -> Result<(), InputError> + Sync,
) -> Result<(), InputError> {
    let states = blocks.parallel(
        || (sink.batch(true), Parser::new(dialect), Row::default()),
        |(batch, parser, row), block| {
            let (mut at, mut lines) = (0, Lines::of(&block));
            while parser.next(block.text.as_bytes(), &mut at, row) {
                check(row).map_err(|error| error.at(lines.at(row.start)))?;
                add(row, batch).or_else(|error| sink.bad_row(error.at(lines.at(row.start))))?;
            }
            Ok(())
        },
    )?;
    states.into_iter().try_for_each(|(batch, ..)| batch.finish())
}
