//! Flags that choose columns, given for a format that has none to choose from. Ignoring them would misread the user.

use crate::{ColumnRef, Format, InputError, Sink, WeightColumn};

/// Runs `read` unless the options ask of `format` what it cannot do.
pub(crate) fn with_flags_checked<T>(
    format: Format,
    sink: &Sink,
    read: impl FnOnce() -> Result<T, InputError>,
) -> Result<T, InputError> {
    use Format::*;
    let options = sink.options();
    if !matches!(format, Csv | EdgeList | Jsonl | Parquet | Arrow | Avro | GraphMl | Gexf | Gml | Ghg)
        && let Some(wanted) = sink.edge_inputs().iter().find(|wanted| !wanted.is_weight && !wanted.can_be_absent())
    {
        let name = &wanted.name;
        return Err(InputError::new(format!(
            "the algorithm reads `{name}`, but the edges of {format} have no columns"
        ))
        .fix(format!("pass --column {name}=weight to read it from their weights")));
    }
    if matches!(format, Csv | EdgeList | Adjacency | Jsonl | Parquet | Arrow | Avro) {
        return read();
    } else if options.source_column.is_some() || options.target_column.is_some() {
        return Err(InputError::new(format!("{format} itself says which are an edge's two ends"))
            .fix("drop --source-column and --target-column; --reverse turns edges round"));
    }
    let (Some(WeightColumn::Column(column)), false) = (&options.weight_column, matches!(format, GraphMl | Gexf | Gml))
    else {
        return read();
    };
    let fix = "drop --weight-column";
    if ![ColumnRef::Position(3), ColumnRef::Name("weight".into())].contains(column) {
        return Err(InputError::new(format!("{format} has only one place for weights")).fix(fix));
    }
    let (result, mut has_weights) = (read()?, false);
    sink.summary(|summary| has_weights = summary.weights.is_some());
    if has_weights { Ok(result) } else { Err(InputError::new("has no weights").fix(fix)) }
}
