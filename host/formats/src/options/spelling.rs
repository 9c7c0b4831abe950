//! Each option as text that parses back to it.

use super::{ColumnRef, Comment, DUPLICATES, Decimal, Duplicates, Encoding, Separator, WeightColumn};
use crate::Format;

/// A value of a flag.
pub trait Spelled: std::str::FromStr<Err = String> {
    /// The one spelling that stands for all that mean this.
    fn spelling(&self) -> String;
}

impl Spelled for Format {
    fn spelling(&self) -> String {
        self.name().into()
    }
}

impl Spelled for Separator {
    fn spelling(&self) -> String {
        match *self {
            Self::Byte(byte) => char::from(byte).into(),
            Self::Blanks => "space".into(),
        }
    }
}

impl Spelled for Decimal {
    fn spelling(&self) -> String {
        if *self == Self::Point { "." } else { "," }.into()
    }
}

impl Spelled for Comment {
    fn spelling(&self) -> String {
        if let Self::Mark(mark) = *self { char::from(mark).into() } else { "none".into() }
    }
}

impl Spelled for Encoding {
    fn spelling(&self) -> String {
        self.0.name().into()
    }
}

impl Spelled for ColumnRef {
    fn spelling(&self) -> String {
        match self {
            // The blank, which parsing trims, keeps it from meaning no column.
            Self::Name(name) if name == "none" => " none".into(),
            Self::Name(name) => name.clone(),
            Self::Position(position) => position.to_string(),
        }
    }
}

impl Spelled for super::ColumnChoice {
    fn spelling(&self) -> String {
        format!("{}={}", self.input, self.column.as_ref().map_or("none".into(), Spelled::spelling))
    }
}

impl Spelled for WeightColumn {
    fn spelling(&self) -> String {
        if let Self::Column(column) = self { column.spelling() } else { "none".into() }
    }
}

impl Spelled for Duplicates {
    fn spelling(&self) -> String {
        DUPLICATES.iter().filter(|(_, rule)| rule == self).map(|&(name, _)| name).collect()
    }
}
