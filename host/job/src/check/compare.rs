//! The first difference between two answers, leaving aside the rounding of reals.

use graphhost_engine::guest_text;
use graphhost_graph::{Cell, Column, Id, Ids, Table, Values};

use crate::Computed;
use graphhost_answer::cell;

const MOST_ITEMS_SHOWN: usize = 10;

pub(super) fn first_difference(plain: &Computed, varied: &Computed, tolerance: f64) -> Option<String> {
    let ids = [plain, varied].map(|computed| &computed.results.vertices.ids);
    let vertices = || {
        let comparison = Comparison::new([&plain.results.table, &varied.results.table], ids, tolerance);
        let missing = |id: Id| format!("vertex {id} exists in only one of the runs");
        let mut compared = 0;
        for (row, other_row) in plain.rows().zip(varied.rows()) {
            let (id, other_id) = (ids[0].get(row), ids[1].get(other_row));
            if !same_id(id, other_id) {
                let is_in_both = ids[1].find(&id.to_string()).is_some_and(|row| varied.exists(row));
                return Some(missing(if is_in_both { other_id } else { id }));
            } else if let Some(difference) = comparison.difference([row as usize, other_row as usize]) {
                return Some(format!("vertex {id}: {difference}"));
            }
            compared += 1;
        }
        let extra = plain.rows().nth(compared).map(|row| ids[0].get(row));
        extra.or_else(|| varied.rows().nth(compared).map(|row| ids[1].get(row))).map(missing)
    };
    let edges = || {
        let (own, other) = plain.results.edges.as_ref().zip(varied.results.edges.as_ref())?;
        let comparison = Comparison::new([own, other], ids, tolerance);
        let differing = (0..own.rows.min(other.rows)).find_map(|row| {
            let difference = comparison.difference([row; 2])?;
            let [source, target] = [0, 1].map(|end| Value::at(&own.columns[end], ids[0], row).show());
            Some(format!("the edge from {source} to {target}: {difference}"))
        });
        differing.or_else(|| (own.rows != other.rows).then(|| format!("{} edges instead of {}", other.rows, own.rows)))
    };
    let aggregators = || {
        let mut pairs = plain.aggregators.iter().zip(&varied.aggregators);
        // A residual may be all rounding, so one that is nearly zero is not measured against its own size.
        let agree = |own, other| Value::Plain(cell(own)).agrees(&Value::Plain(cell(other)), tolerance, 1e-9);
        let ((name, own), (_, other)) = pairs.find(|((_, own), (_, other))| !agree(own, other))?;
        let [own, other] = [own, other].map(|value| Value::Plain(cell(value)).show());
        Some(format!("the aggregator {name} is {other} instead of {own}"))
    };
    vertices().or_else(edges).or_else(aggregators)
}

/// One added id that is not a number turns them all into texts.
fn same_id(own: Id, other: Id) -> bool {
    own == other || own.to_string() == other.to_string()
}

/// The plain run's table, and the other.
struct Comparison<'a> {
    tables: [&'a Table; 2],
    ids: [&'a Ids; 2],
    tolerance: f64,
    /// By column.
    scales: Vec<f64>,
}

impl<'a> Comparison<'a> {
    fn new(tables: [&'a Table; 2], ids: [&'a Ids; 2], tolerance: f64) -> Self {
        Self { tables, ids, tolerance, scales: tables[0].columns.iter().map(|column| scale(&column.values)).collect() }
    }

    fn difference(&self, rows: [usize; 2]) -> Option<String> {
        self.scales.iter().enumerate().find_map(|(index, &scale)| {
            let [own, other] = [0, 1].map(|run| Value::at(&self.tables[run].columns[index], self.ids[run], rows[run]));
            let name = &self.tables[0].columns[index].name;
            (!own.agrees(&other, self.tolerance, scale))
                .then(|| format!("{name} is {} instead of {}", other.show(), own.show()))
        })
    }
}

/// The median size of a column's reals. A sum that cancels to nearly nothing keeps the rounding of terms of this size.
fn scale(values: &Values) -> f64 {
    match values {
        Values::Floats(values) => {
            // The largest numbers stand for "unreached".
            let sizes = values.iter().map(|value| value.abs()).filter(|size| *size > 0.0 && *size < f32::MAX.into());
            let mut sizes: Vec<_> = sizes.step_by(1 + values.len() / 10_000).collect();
            sizes.sort_by(f64::total_cmp);
            sizes.get(sizes.len() / 2).copied().unwrap_or(0.0)
        }
        Values::Lists { items, .. } => scale(items),
        _ => 0.0,
    }
}

enum Value<'a> {
    Plain(Cell<'a>),
    Vertex(Id<'a>),
    List(Vec<Value<'a>>),
}

impl<'a> Value<'a> {
    fn at(column: &'a Column, ids: &'a Ids, row: usize) -> Self {
        if column.has_value(row) { Self::of(&column.values, ids, row) } else { Self::Plain(Cell::Empty) }
    }

    fn of(values: &'a Values, ids: &'a Ids, index: usize) -> Self {
        match values {
            Values::Integers(values) => Self::Plain(Cell::Integer(values[index])),
            Values::Floats(values) => Self::Plain(Cell::Float(values[index])),
            Values::Texts(texts) => Self::Plain(Cell::Text(texts.get(index))),
            Values::Vertices(ordinals) => Self::Vertex(ids.get(ordinals[index])),
            Values::Lists { ends, items } => {
                let span = index.checked_sub(1).map_or(0, |before| ends[before])..ends[index];
                Self::List(span.map(|item| Self::of(items, ids, item as usize)).collect())
            }
        }
    }

    fn agrees(&self, other: &Self, tolerance: f64, scale: f64) -> bool {
        match (self, other) {
            (&Self::Plain(Cell::Float(own)), &Self::Plain(Cell::Float(other))) => {
                let (gap, size) = ((own - other).abs(), own.abs().max(other.abs()).max(scale));
                own == other || (own.is_nan() && other.is_nan()) || (gap.is_finite() && gap <= tolerance * size)
            }
            (Self::Plain(own), Self::Plain(other)) => own == other,
            (Self::Vertex(own), Self::Vertex(other)) => same_id(*own, *other),
            (Self::List(own), Self::List(other)) => {
                own.len() == other.len() && own.iter().zip(other).all(|(a, b)| a.agrees(b, tolerance, scale))
            }
            _ => false,
        }
    }

    fn show(&self) -> String {
        match self {
            Self::Plain(Cell::Empty) => "empty".into(),
            Self::Plain(Cell::Integer(value)) => value.to_string(),
            Self::Plain(Cell::Float(value)) => format!("{value:?}"),
            Self::Plain(Cell::Boolean(value)) => value.to_string(),
            Self::Plain(Cell::Text(text)) => format!("{:?}", guest_text(text.as_bytes())),
            Self::Vertex(id) => id.to_string(),
            Self::List(items) => {
                let shown: Vec<_> = items.iter().take(MOST_ITEMS_SHOWN).map(Self::show).collect();
                let rest = items.len() - shown.len();
                format!("[{}{}]", shown.join(", "), if rest > 0 { format!(", … {rest} more") } else { String::new() })
            }
        }
    }
}
