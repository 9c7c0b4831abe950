//! What a job wants of its input, and which of the user's columns each of an algorithm's inputs is.

mod cell;
mod vertices;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use graphhost_graph::ColumnKind;

pub(crate) use self::cell::whole;
pub(crate) use self::vertices::{Checked, with_vertex_properties};
use crate::error::closest;
use crate::table::{Likeness, likeness};
use crate::{ColumnChoice, ColumnRef, InputError, Sink, WeightUse, shown};

/// What a job will do with a graph, and so what has to be read and checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Needs {
    /// What it does with weights.
    pub weights: WeightUse,
    /// What becomes the graph's vertex properties.
    pub of_vertices: Vec<Property>,
    /// What becomes its edge properties.
    pub of_edges: Vec<Property>,
    /// Whether it may write out the vertices' columns, whichever there are.
    pub carries: bool,
}

impl From<WeightUse> for Needs {
    fn from(weights: WeightUse) -> Self {
        Self { weights, of_vertices: Vec::new(), of_edges: Vec::new(), carries: true }
    }
}

/// A typed value that an algorithm reads from each vertex, or from each edge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    /// Its name, which is also that of its column unless `--column` gives another.
    pub name: String,
    /// Its type.
    pub kind: ColumnKind,
    /// Whether it may have no value.
    pub optional: bool,
}

/// A [`Property`] while its column is being read.
#[derive(Debug)]
pub(crate) struct Wanted {
    pub name: String,
    pub kind: ColumnKind,
    optional: bool,
    /// `vertex` or `edge`.
    owner: &'static str,
    /// `None` if the user declined it.
    column: Option<ColumnRef>,
    /// Whether `--column` speaks of it.
    is_chosen: bool,
    /// Whether it is the weight, in a format whose edges have nothing else.
    pub is_weight: bool,
    is_found: AtomicBool,
    /// The vertex columns that were found for it in tables, and whether each came from delimited text.
    bound: Mutex<Vec<(String, bool)>>,
}

impl Wanted {
    /// Those of the vertices and those of the edges.
    pub fn all(needs: &Needs, choices: &[ColumnChoice]) -> Result<[Vec<Self>; 2], InputError> {
        let inputs: Vec<_> = needs.of_vertices.iter().chain(&needs.of_edges).collect();
        for (index, ColumnChoice { input: name, column }) in choices.iter().enumerate() {
            let fault = match inputs.iter().find(|input| is_spelled(name, &input.name)) {
                None if inputs.is_empty() => "is not an input of an algorithm: nothing here reads columns".to_owned(),
                None => {
                    let names: Vec<_> = inputs.iter().map(|input| input.name.as_str()).collect();
                    format!("is not one of the algorithm's inputs, which are {}", names.join(", "))
                }
                Some(_) if choices[..index].iter().any(|other| is_spelled(name, &other.input)) => {
                    "is given twice".to_owned()
                }
                Some(input) if column.is_none() && !input.optional => {
                    "is not optional, so it needs a column".to_owned()
                }
                Some(_) => continue,
            };
            return Err(InputError::new(format!("--column: {} {fault}", shown(name))));
        }
        let wanted = |Property { name, kind, optional }: Property, owner| {
            let choice = choices.iter().find(|choice| is_spelled(&choice.input, &name));
            let column = choice.map_or(Some(ColumnRef::Name(name.clone())), |choice| choice.column.clone());
            let (is_found, bound) = Default::default();
            let is_weight = match &column {
                Some(ColumnRef::Name(name)) => ["weight", "value"].iter().any(|word| word.eq_ignore_ascii_case(name)),
                other => *other == Some(ColumnRef::Position(3)),
            };
            Self { name, kind, optional, owner, column, is_chosen: choice.is_some(), is_weight, is_found, bound }
        };
        Ok([(&needs.of_vertices, "vertex"), (&needs.of_edges, "edge")]
            .map(|(all, owner)| all.iter().map(|property| wanted(property.clone(), owner)).collect()))
    }

    /// How well a heading suits its column, if at all.
    pub fn likeness(&self, heading: &str) -> Option<Likeness> {
        match self.column.as_ref()? {
            ColumnRef::Name(name) => likeness(heading, name),
            ColumnRef::Position(position) => likeness(heading, &position.to_string()),
        }
    }

    /// Whether it is the label, which graph formats keep as the column `name`.
    pub fn is_label(&self) -> bool {
        self.likeness("label").is_some()
    }

    /// Whether the job can go on if the input has no column for it.
    pub fn can_be_absent(&self) -> bool {
        self.is_declined() || (self.optional && !self.is_chosen)
    }

    pub fn is_declined(&self) -> bool {
        self.column.is_none()
    }

    pub fn is_found(&self) -> bool {
        self.is_found.load(Relaxed)
    }

    /// Records that the input has a column for it.
    #[inline]
    pub fn found(&self) {
        // Reading first keeps threads from contending for the cache line.
        if !self.is_found() {
            self.is_found.store(true, Relaxed);
        }
    }

    /// Its column in a table with these headings, if it has one.
    pub fn locate(&self, names: &[impl AsRef<str>]) -> Result<Option<usize>, InputError> {
        match self.column {
            Some(ColumnRef::Position(position)) if position <= names.len() => {
                self.found();
                Ok(position.checked_sub(1))
            }
            _ => self.locate_by_name(names),
        }
    }

    /// The same among columns that have no positions.
    pub fn locate_by_name(&self, names: &[impl AsRef<str>]) -> Result<Option<usize>, InputError> {
        let mut alike: Vec<_> =
            names.iter().zip(0..).filter_map(|(name, at)| Some((self.likeness(name.as_ref())?, at))).collect();
        alike.sort_unstable();
        match alike[..] {
            [] => Ok(None),
            [(best, at), (next, _), ..] if best == next => {
                let (heading, name): (&str, _) = (names[at].as_ref(), &self.name);
                Err(InputError::new(format!("more than one column is named {}", shown(heading)))
                    .fix(format!("pass --column {name}=C with a position from 1, or with an exact name")))
            }
            [(_, at), ..] => {
                self.found();
                Ok(Some(at))
            }
        }
    }

    /// The same as [`locate`](Self::locate), for a table that has to have it unless it is optional.
    pub fn locate_required(&self, names: &[String]) -> Result<Option<usize>, InputError> {
        match self.locate(names)? {
            None if !self.optional => Err(self.absent(names)),
            place => Ok(place),
        }
    }

    /// Fails or leaves a note, now that all of the input, which has these columns, had none for it.
    pub fn report_absent(&self, names: &[impl AsRef<str>], sink: &Sink) -> Result<(), InputError> {
        if self.is_declined() {
            return Ok(());
        } else if !self.can_be_absent() {
            return Err(self.absent(names));
        }
        let Self { owner, name, .. } = self;
        sink.note(format!("there is no {owner} column `{name}`, so that optional input is empty (see --column)"));
        Ok(())
    }

    /// Says that its column is not among these.
    pub fn absent(&self, names: &[impl AsRef<str>]) -> InputError {
        let (Self { owner, name, .. }, heading) = (self, self.heading());
        let names: Vec<_> = names.iter().map(AsRef::as_ref).filter(|name| !name.is_empty()).collect();
        let listed: Vec<_> = names.iter().take(20).map(|name| shown(name)).collect();
        let among = match listed.len() {
            0 => String::new(),
            count => format!(" among {}{}", listed.join(", "), if count < names.len() { ", …" } else { "" }),
        };
        let fix = match closest(&heading, names.iter().copied()) {
            Some(guess) => format!("did you mean --column {name}={}?", shown(guess)),
            None if *owner == "vertex" && names.is_empty() => "give a table that has it to --vertices".to_owned(),
            None => format!("name its column with --column {name}=C, where C is a heading or a position from 1"),
        };
        let cause = format!("the algorithm reads `{name}`, but there is no {owner} column {}{among}", shown(&heading));
        InputError::new(cause).fix(fix)
    }

    fn heading(&self) -> String {
        match &self.column {
            Some(ColumnRef::Name(name)) => name.clone(),
            Some(ColumnRef::Position(position)) => position.to_string(),
            None => self.name.clone(),
        }
    }

    /// What messages call its values.
    pub fn label(&self) -> String {
        match self.is_chosen {
            true => format!("`{}` (column {})", self.name, shown(&self.heading())),
            false => format!("`{}`", self.name),
        }
    }
}

impl ColumnChoice {
    /// Whether it speaks of the input with this name.
    pub fn is_for(&self, input: &str) -> bool {
        is_spelled(&self.input, input)
    }
}

/// Parameters are typed with hyphens, so inputs may be too.
fn is_spelled(typed: &str, name: &str) -> bool {
    typed.replace('_', "-") == name.replace('_', "-")
}
