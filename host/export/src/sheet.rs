//! A table borrowed from a result or a graph: the one thing that the table writers read.

use std::borrow::Cow;

use graphhost_graph::{Budget, Column, ColumnKind, Ids, Reservation, Stop, Table, Values, VertexColumn};

use crate::cell::Cell;

/// The most rows that any writer holds for each thread.
pub(crate) const MOST_ROWS_HELD: usize = 1 << 18;

/// How formats with typed columns hold ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IdType {
    /// As 64-bit integers if all of them are plain integers that fit, and else as text.
    #[default]
    Narrowest,
    /// As text, because that is how they came.
    Text,
}

/// Named columns of equal length.
#[derive(Clone)]
pub struct Sheet<'a> {
    pub(crate) ids: &'a Ids,
    pub(crate) fields: Vec<Field<'a>>,
    /// How many fields say whose row it is: a vertex's id, or an edge's two ends.
    pub(crate) keys: usize,
    /// Whether graphhost should be able to read it back as a graph with no flags.
    pub(crate) is_graph: bool,
    id_type: IdType,
    rows: usize,
    chosen: Option<&'a [u32]>,
}

#[derive(Clone)]
pub(crate) struct Field<'a> {
    pub name: String,
    source: Source<'a>,
    present: Option<&'a [u8]>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    /// The id of the vertex whose ordinal is the row.
    OwnId,
    /// The row, counted from 1.
    RowNumber,
    Ordinals(&'a [u32]),
    Integers(&'a [i64]),
    Floats(&'a [f64]),
    /// Texts or lists.
    Varying(&'a Values),
    Carried(&'a VertexColumn),
    Constant(Cell<'a>),
}

impl<'a> Sheet<'a> {
    /// A row for each vertex, with its `id`.
    pub fn of_vertices(ids: &'a Ids) -> Self {
        Self::empty(ids, ids.len()).with("id", Source::OwnId)
    }

    /// A result with a row for each edge, whose first columns are its ends.
    pub fn of_edges(ids: &'a Ids, edges: &'a Table) -> Self {
        Self { keys: 2, ..Self::empty(ids, edges.rows) }.with_results(&edges.columns)
    }

    /// One row of named values about the graph that has these ids.
    pub fn of_values(ids: &'a Ids, values: impl IntoIterator<Item = (&'a str, graphhost_graph::Cell<'a>)>) -> Self {
        let sheet = Self { keys: 0, ..Self::empty(ids, 1) };
        values.into_iter().fold(sheet, |sheet, (name, value)| sheet.with(name, Source::Constant(value.into())))
    }

    pub(crate) fn empty(ids: &'a Ids, rows: usize) -> Self {
        Self { ids, fields: Vec::new(), keys: 1, is_graph: false, id_type: IdType::default(), rows, chosen: None }
    }

    /// Adds a result's columns.
    pub fn with_results(mut self, columns: &'a [Column]) -> Self {
        for column in columns {
            let source = match &column.values {
                Values::Integers(values) => Source::Integers(values),
                Values::Floats(values) => Source::Floats(values),
                Values::Vertices(ordinals) => Source::Ordinals(ordinals),
                Values::Texts(_) | Values::Lists { .. } => Source::Varying(&column.values),
            };
            self.push(&column.name, source, column.present.as_deref());
        }
        self
    }

    /// Adds columns of the input. One whose name is taken gets `vertex_` before it.
    pub fn carrying(self, columns: impl IntoIterator<Item = &'a VertexColumn>) -> Self {
        columns.into_iter().fold(self, |sheet, column| sheet.with(&column.name, Source::Carried(column)))
    }

    /// Keeps only these rows, in this order.
    pub fn only(self, rows: &'a [u32]) -> Self {
        Self { chosen: Some(rows), ..self }
    }

    /// Sets how formats with typed columns hold ids.
    pub fn with_id_type(self, id_type: IdType) -> Self {
        Self { id_type, ..self }
    }

    pub(crate) fn with(mut self, name: &str, source: Source<'a>) -> Self {
        self.push(name, source, None);
        self
    }

    fn push(&mut self, name: &str, source: Source<'a>, present: Option<&'a [u8]>) {
        let mut name = name.to_owned();
        while self.fields.iter().any(|field| field.name == name) {
            name.insert_str(0, "vertex_");
        }
        self.fields.push(Field { name, source, present });
    }

    /// The headings.
    pub fn headings(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.iter().map(|field| field.name.as_str())
    }

    /// Each column's heading, and what its values are. Lists count as text.
    pub fn columns(&self) -> impl Iterator<Item = (&str, ColumnKind)> + Clone {
        self.fields.iter().map(|field| (field.name.as_str(), self.kind(field)))
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.len()
    }

    /// One value, of its column's kind or empty. A text that has to be spelled, such as a list's JSON, goes in `scratch`.
    #[inline]
    pub fn value<'s>(&'s self, column: usize, row: usize, scratch: &'s mut String) -> graphhost_graph::Cell<'s> {
        use graphhost_graph::Cell::{Boolean, Empty, Float, Integer, Text};
        let field = &self.fields[column];
        *scratch = match self.typed_cell(field, row) {
            Cell::IntegerId(id) if self.kind(field) == ColumnKind::Text => id.to_string(),
            Cell::List(list) => list.to_json(),
            Cell::Empty => return Empty,
            Cell::IntegerId(value) | Cell::Integer(value) => return Integer(value),
            Cell::Float(value) => return Float(value),
            Cell::Boolean(value) => return Boolean(value),
            Cell::Text(text) => return Text(text),
        };
        Text(scratch)
    }

    /// Gives `take` the [values](Self::value) of each row.
    pub fn each_row<E: From<Stop>>(
        &self,
        budget: &Budget,
        mut take: impl FnMut(&[graphhost_graph::Cell]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut scratch = vec![String::new(); self.fields.len()];
        (0..self.len()).try_for_each(|row| {
            budget.check()?;
            take(&Vec::from_iter(scratch.iter_mut().enumerate().map(|(column, text)| self.value(column, row, text))))
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.chosen.map_or(self.rows, <[u32]>::len)
    }

    /// What all of a field's cells are, unless they are empty. Lists count as text.
    pub(crate) fn kind(&self, field: &Field) -> ColumnKind {
        match field.source {
            Source::OwnId | Source::Ordinals(_) => self.id_kind(),
            Source::RowNumber | Source::Integers(_) | Source::Constant(Cell::Integer(_)) => ColumnKind::Integer,
            Source::Floats(_) | Source::Constant(Cell::Float(_)) => ColumnKind::Float,
            Source::Constant(Cell::Boolean(_)) => ColumnKind::Boolean,
            Source::Varying(_) | Source::Constant(_) => ColumnKind::Text,
            Source::Carried(column) => column.kind,
        }
    }

    fn id_kind(&self) -> ColumnKind {
        let are_integers = self.id_type == IdType::Narrowest && self.ids.as_integers().is_some();
        if are_integers { ColumnKind::Integer } else { ColumnKind::Text }
    }

    /// What the items are, if a field holds lists.
    #[cfg(feature = "columnar")]
    pub(crate) fn item_kind(&self, field: &Field) -> Option<ColumnKind> {
        let Source::Varying(Values::Lists { items, .. }) = field.source else { return None };
        Some(match **items {
            Values::Integers(_) => ColumnKind::Integer,
            Values::Floats(_) => ColumnKind::Float,
            Values::Vertices(_) => self.id_kind(),
            Values::Texts(_) | Values::Lists { .. } => ColumnKind::Text,
        })
    }

    /// A value for a format of plain text, where one from the input stays as the user wrote it.
    #[inline]
    pub(crate) fn cell(&self, field: &Field<'a>, row: usize) -> Cell<'a> {
        let row = self.chosen.map_or(row, |chosen| chosen[row] as usize);
        if field.present.is_some_and(|present| present[row] == 0) {
            return Cell::Empty;
        }
        match field.source {
            Source::OwnId => self.ids.get(row as u32).into(),
            Source::RowNumber => Cell::Integer(row as i64 + 1),
            Source::Ordinals(ordinals) => self.ids.get(ordinals[row]).into(),
            Source::Integers(values) => Cell::Integer(values[row]),
            Source::Floats(values) => Cell::Float(values[row]),
            Source::Varying(values) => Cell::of(values, self.ids, row),
            Source::Carried(column) => column.get(row as u32).map_or(Cell::Empty, Cell::Text),
            Source::Constant(cell) => cell,
        }
    }

    /// A value for a format that tells numbers from text.
    #[inline]
    pub(crate) fn typed_cell(&self, field: &Field<'a>, row: usize) -> Cell<'a> {
        let cell = self.cell(field, row);
        let (Source::Carried(column), Cell::Text(text)) = (field.source, cell) else { return cell };
        let parsed = match column.kind {
            ColumnKind::Text => return cell,
            ColumnKind::Integer => text.parse().ok().map(Cell::Integer),
            ColumnKind::Float => text.parse().ok().map(Cell::Float),
            ColumnKind::Boolean => text.parse().ok().map(Cell::Boolean),
        };
        parsed.expect("a column's values parse as its kind")
    }

    /// Sets aside memory for the texts and lists that a writer holds at once, which a guest can make very long.
    pub(crate) fn reserve_room(&self, budget: &Budget) -> Result<Reservation, Stop> {
        let varying: Vec<_> = self.fields.iter().filter(|field| matches!(field.source, Source::Varying(_))).collect();
        let rows = if varying.is_empty() { 0 } else { self.len() };
        let window = rayon::current_num_threads() * MOST_ROWS_HELD;
        let row_bytes = |row| varying.iter().map(|field| self.cell(field, row).usual_bytes()).sum::<usize>();
        let windows = (0..rows).step_by(window).map(|first| (first..rows.min(first + window)).map(row_bytes).sum());
        // A list is spelled, and then quoted into the line.
        budget.reserve(windows.max().unwrap_or(0usize).saturating_mul(2))
    }

    /// The first heading or cell of text that `unfit` objects to.
    pub(crate) fn find_text(&self, unfit: impl Fn(&str) -> bool) -> Option<Cow<'_, str>> {
        let fields = self.fields.iter().filter(|field| self.kind(field) == ColumnKind::Text);
        let texts = fields.flat_map(|field| (0..self.len()).filter_map(|row| self.cell(field, row).as_text()));
        self.fields.iter().map(|field| field.name.as_str().into()).chain(texts).find(|text| unfit(text))
    }
}

impl Field<'_> {
    /// The vertex in a row, if the field holds vertices.
    pub(crate) fn ordinal(&self, row: usize) -> Option<u32> {
        match self.source {
            Source::OwnId => Some(row as u32),
            Source::Ordinals(ordinals) => Some(ordinals[row]),
            _ => None,
        }
    }

    pub(crate) fn holds_ids(&self) -> bool {
        matches!(self.source, Source::OwnId | Source::Ordinals(_))
    }

    #[cfg(feature = "columnar")]
    pub(crate) fn may_be_empty(&self) -> bool {
        self.present.is_some() || matches!(self.source, Source::Carried(_) | Source::Constant(Cell::Empty))
    }
}
