//! From what a file holds to a value of the type that an algorithm declared.

use graphhost_graph::{Cell, ColumnKind};

use super::Wanted;
use crate::number::{is_missing, is_number};
use crate::{InputError, shown};

/// From here up, a whole floating-point number may have been rounded.
const EXACT_BELOW: f64 = (1u64 << 53) as f64;

impl Wanted {
    /// The value of a text in which a number has a decimal point and no other mark.
    pub fn parse<'a>(&self, text: &'a str) -> Result<Cell<'a>, InputError> {
        self.parse_with(text, |text| fast_float2::parse(text).ok())
    }

    /// The value of a text, with `number` to read what is not plain digits.
    #[inline]
    pub fn parse_with<'a>(
        &self,
        text: &'a str,
        number: impl FnOnce(&str) -> Option<f64>,
    ) -> Result<Cell<'a>, InputError> {
        let bare = text.trim();
        let cell = match self.kind {
            _ if bare.is_empty() => return self.missing(),
            ColumnKind::Text => Some(Cell::Text(text)),
            ColumnKind::Integer => bare.parse().ok().or_else(|| number(bare).and_then(whole)).map(Cell::Integer),
            ColumnKind::Float => number(bare).filter(|value| !value.is_nan()).map(Cell::Float),
            ColumnKind::Boolean => truth(bare).map(Cell::Boolean),
        };
        match cell {
            Some(cell) => Ok(cell),
            // Infinity is a value, though not one of this type.
            None if is_missing(bare) && !bare.eq_ignore_ascii_case("inf") => self.missing(),
            None => Err(self.mistyped(bare)),
        }
    }

    /// The value of a cell that has a type already.
    #[inline]
    pub fn convert<'a>(&self, cell: Cell<'a>) -> Result<Cell<'a>, InputError> {
        match (self.kind, cell) {
            (_, Cell::Text(text)) => self.parse(text),
            (_, Cell::Empty) => self.missing(),
            (_, Cell::Float(value)) if value.is_nan() => self.missing(),
            (ColumnKind::Integer, Cell::Integer(_))
            | (ColumnKind::Float, Cell::Float(_))
            | (ColumnKind::Boolean, Cell::Boolean(_)) => Ok(cell),
            (ColumnKind::Float, Cell::Integer(value)) => Ok(Cell::Float(value as f64)),
            (ColumnKind::Boolean, Cell::Integer(value @ (0 | 1))) => Ok(Cell::Boolean(value == 1)),
            (ColumnKind::Boolean, Cell::Float(value @ (0.0 | 1.0))) => Ok(Cell::Boolean(value == 1.0)),
            (kind, Cell::Float(value)) => match whole(value).filter(|_| kind == ColumnKind::Integer) {
                Some(value) => Ok(Cell::Integer(value)),
                None => Err(self.mistyped(&value.to_string())),
            },
            (_, Cell::Integer(value)) => Err(self.mistyped(&value.to_string())),
            (_, Cell::Boolean(value)) => Err(self.mistyped(&value.to_string())),
        }
    }

    /// The value that an edge has in a format that gives it a weight and nothing else.
    pub fn of_weight(&self, weight: Option<f64>) -> Result<Cell<'static>, InputError> {
        let Some(weight) = weight.filter(|_| self.is_weight) else { return self.missing() };
        self.found();
        if weight.is_nan() {
            return Err(InputError::new(format!("the weight, which is read as `{}`, is not a number", self.name)));
        }
        self.convert(Cell::Float(weight))
    }

    /// No value, if that is allowed.
    #[inline]
    pub fn missing(&self) -> Result<Cell<'static>, InputError> {
        if self.optional { Ok(Cell::Empty) } else { Err(self.refusal("has no value", "")) }
    }

    #[cold]
    fn mistyped(&self, text: &str) -> InputError {
        let expected = match self.kind {
            ColumnKind::Integer => "a whole number of at most 64 bits",
            ColumnKind::Float => "a number",
            ColumnKind::Boolean => "true or false",
            ColumnKind::Text => "text",
        };
        let has_other_mark = self.kind == ColumnKind::Float && is_number(text);
        let remedy = if has_other_mark { "check --decimal, or " } else { "" };
        self.refusal(&format!("is {}, which is not {expected}", shown(text)), remedy)
    }

    #[cold]
    fn refusal(&self, fault: &str, remedy: &str) -> InputError {
        InputError::new(format!("the {}'s {} {fault}", self.owner, self.label()))
            .fix(format!("{remedy}pass --column {}=C to read it from another column", self.name))
    }
}

/// pandas writes `3.0` in a column of integers with a gap, and R writes `1e+05`.
pub(crate) fn whole(value: f64) -> Option<i64> {
    (value.fract() == 0.0 && value.abs() < EXACT_BELOW).then_some(value as i64)
}

fn truth(text: &str) -> Option<bool> {
    let is_among = |words: [&str; 6]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let is_true = is_among(["true", "1", "yes", "t", "y", "1.0"]);
    (is_true || is_among(["false", "0", "no", "f", "n", "0.0"])).then_some(is_true)
}
