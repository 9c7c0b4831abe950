//! The first rows of a table, for a person to choose its columns from.

use graphhost_graph::Budget;

use super::header::certain_header;
use super::sample::Sample;
use crate::blocks::Blocks;
use crate::{Format, Input, InputError, InputOptions, Separator, Sink, WeightUse};

const ROWS: usize = 6;
const COLUMNS: usize = 40;

/// The fields of the first rows, split as reading would split them. A format that is no table has none.
pub fn preview(input: Input, options: &InputOptions, budget: &Budget) -> Result<Vec<Vec<String>>, InputError> {
    let options = &InputOptions { columns: Vec::new(), ..options.clone() };
    let (sink, mut input) = (Sink::new(options, &WeightUse::Unused.into(), budget)?, input.unpacked(budget)?);
    if !matches!(options.format.map_or_else(|| input.detect_format(), Ok)?, Format::Csv | Format::EdgeList) {
        return Ok(Vec::new());
    }
    let sample = Sample::take(&mut Blocks::new(input.text(&sink)?, None), options)?;
    let dialect =
        sample.edge_dialect(|rows| certain_header(rows, options)).unwrap_or(sample.dialect(Separator::Blanks));
    let fields = |row: &super::Row| row.iter().take(COLUMNS).map(|field| field.chars().take(60).collect()).collect();
    Ok(sample.rows(dialect).iter().take(ROWS).map(fields).collect())
}
