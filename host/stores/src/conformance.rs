//! The tests that every back end passes. They panic on the first fault.

use std::collections::BTreeMap;
use std::ops::RangeBounds;
use std::sync::Arc;

use crate::{Comparison, DataStore, Filter, Key, KeyKind, KeyRange, Query, Record, Schema, Value};

/// The records that the tests store. `id` repeats the key, for a store that keeps none.
pub const SCHEMA: &str = r#"{"type": "record", "name": "Sample", "namespace": "org.example", "fields": [
    {"name": "id", "type": "string"},
    {"name": "count", "type": ["null", "long"], "default": null},
    {"name": "share", "type": ["null", "double"], "default": null},
    {"name": "rough", "type": ["null", "float"], "default": null},
    {"name": "flag", "type": ["null", "boolean"], "default": null},
    {"name": "note", "type": ["null", "string"], "default": null},
    {"name": "blob", "type": ["null", "bytes"], "default": null},
    {"name": "tags", "type": ["null", {"type": "map", "values": "double"}], "default": null},
    {"name": "links", "type": ["null", {"type": "array", "items": {"type": "record", "name": "Link", "fields": [
        {"name": "to", "type": "string"}, {"name": "cost", "type": "int"}]}}], "default": null}
]}"#;

type Model = BTreeMap<Key, Record>;

/// Tests a back end, once with each kind of key. `open` gives a store of the schema, and must lead to the same
/// records whenever it is given the same kind of key. Any that are there are deleted.
pub fn check(open: impl Fn(Schema) -> Arc<dyn DataStore>) {
    for kind in [KeyKind::Integer, KeyKind::Text] {
        let open = || open(Schema::parse(SCHEMA, kind).unwrap());
        let store = &*open();
        for _ in 0..2 {
            store.delete_schema().and_then(|()| store.flush()).unwrap();
            assert!(!store.schema_exists().unwrap(), "a deleted schema exists");
        }
        let model = fill(store);
        store.create_schema().and_then(|()| store.flush()).unwrap();
        assert!(store.schema_exists().unwrap(), "a schema with records does not exist");
        assert_eq!(found(&*open(), &Query::default()), model, "after a flush, in a store that was opened anew");
        single_records(store, &model);
        ranges(store, &model);
        filters(store, &model);
        changes(store, model);
        store.truncate_schema().and_then(|()| store.flush()).unwrap();
        assert_eq!(found(store, &Query::default()), Model::new(), "after truncating");
    }
}

fn keys(kind: KeyKind) -> Vec<Key> {
    let texts = ["a", "B", "é", "it's", "a b", "x.y", "{z}", "$gt", "-", "+", "*", "😀", "\u{ffff}"];
    match kind {
        KeyKind::Integer => (-20..180).chain([i64::MIN, i64::MAX, 1 << 53, (1 << 53) + 1]).map(Key::Integer).collect(),
        KeyKind::Text => (0..190).map(|key| key.to_string()).chain(texts.map(Into::into)).map(Key::Text).collect(),
    }
}

fn sample(schema: &Schema, key: &Key, number: i64) -> Record {
    let text = |text: &str| Value::Text(text.into());
    let link = |cost| Value::Map([("to".into(), text("x\"y")), ("cost".into(), Value::Integer(cost))].into());
    let share = [0.1 + number as f64, f64::INFINITY, -1.234_567_890_123_456_7e-300][number as usize % 3];
    let note = ["", "007", "\\N", "a\tb\r\n'c' \"d\" \\ $e; --", "żółć 😀"][number as usize % 5];
    let values = [
        ("count", Value::Integer(if number == 1 { i64::MIN } else { number })),
        ("share", Value::Float(share)),
        ("rough", Value::Float(f64::from(number as f32 / 10.0))),
        ("flag", Value::Boolean(number % 2 == 0)),
        ("note", text(note)),
        ("blob", Value::Bytes(vec![0, 255, number as u8])),
        (
            "tags",
            Value::Map([("a.b".into(), Value::Float(share)), (format!("t{}", number % 2), Value::Float(1.5))].into()),
        ),
        ("links", Value::List((0..=number % 3).map(link).collect())),
    ];
    let values = values.map(|(field, value)| (field, if number % 7 == 0 { Value::Null } else { value }));
    schema.record(values.into_iter().chain([("id", Value::Text(key.to_string()))])).unwrap()
}

/// Puts records from several threads.
fn fill(store: &dyn DataStore) -> Model {
    let schema = store.schema();
    let records =
        Vec::from_iter(keys(schema.key).into_iter().zip(0..).map(|(key, number)| (sample(schema, &key, number), key)));
    store.create_schema().unwrap();
    std::thread::scope(|scope| {
        for share in records.chunks(50) {
            scope.spawn(move || share.iter().for_each(|(record, key)| store.put(key.clone(), record.clone()).unwrap()));
        }
    });
    records.into_iter().map(|(record, key)| (key, record)).collect()
}

fn found(store: &dyn DataStore, query: &Query) -> Model {
    let mut all = Model::new();
    let mut visit = |key: Key, record| {
        assert!(all.insert(key.clone(), record).is_none(), "{key:?} came twice for {query:?}");
        Ok(true)
    };
    store.execute(query, &mut visit).unwrap();
    all
}

fn only(model: &Model, test: impl Fn(&Key, &Record) -> bool) -> Model {
    model.iter().filter(|(key, record)| test(key, record)).map(|(key, record)| (key.clone(), record.clone())).collect()
}

fn key(store: &dyn DataStore, number: i64) -> Key {
    store.schema().key.key(Value::Integer(number)).unwrap()
}

fn single_records(store: &dyn DataStore, model: &Model) {
    for (key, record) in model.iter().rev().take(16).chain(model.iter().take(8)) {
        assert_eq!(store.get(key, None).unwrap().as_ref(), Some(record), "{key:?}");
        let note = store.schema().record([("note", record[5].clone().unwrap())]).unwrap();
        assert_eq!(store.get(key, Some(&["note"])).unwrap(), Some(note), "one field of {key:?}");
        assert!(store.exists(key).unwrap(), "{key:?} does not exist");
    }
    assert_eq!(store.get(&key(store, 999), None).unwrap(), None, "a key that was never put");
    assert!(store.get(&key(store, 1), Some(&["nothing"])).is_err(), "a field that the schema lacks");
    let unfit = store.schema().record([("count", Value::Text("many".into()))]).unwrap();
    let refusal = store.put(key(store, 998), unfit).expect_err("text in a field of numbers").to_string();
    assert!(refusal.contains("998"), "the key is not named in: {refusal}");
}

fn ranges(store: &dyn DataStore, model: &Model) {
    let bounds = [None, Some(-5), Some(0), Some(10), Some(2), Some(1 << 53), Some((1 << 53) + 1)];
    let bounds = bounds.map(|bound| bound.map(|number| key(store, number)));
    for (start, end) in bounds.iter().flat_map(|start| bounds.iter().map(move |end| (start, end))) {
        let query = Query { range: KeyRange::new(start.clone(), end.clone()), ..Query::default() };
        let expected = only(model, |key, _| query.range.contains(key));
        assert_eq!(found(store, &query), expected, "{query:?}");
        let parts = store.partitions(&query, 3).unwrap();
        let mut together = Vec::from_iter(parts.iter().flat_map(|part| found(store, part).into_keys()));
        together.sort();
        assert!(parts.len() <= 3 && together.iter().eq(expected.keys()), "the parts of {query:?} are {parts:?}");
    }
}

fn filters(store: &dyn DataStore, model: &Model) {
    let filter = |field: &str, entry: Option<&str>, comparison, value, drop_if_missing| Filter::Field {
        field: field.into(),
        entry: entry.map(Into::into),
        comparison,
        value,
        drop_if_missing,
    };
    let counted = |comparison, than| filter("count", None, comparison, Value::Integer(than), true);
    let count = |record: &Record| if let Some(Value::Integer(count)) = record[1] { Some(count) } else { None };
    let check = |filter: Filter, test: &dyn Fn(Option<i64>) -> bool| {
        let query = Query { filter: Some(filter), ..Query::default() };
        let expected = only(model, |_, record| test(count(record)));
        assert_eq!(found(store, &query), expected, "{query:?}");
        for limit in [0, 1, 5] {
            let some = found(store, &Query { limit: Some(limit), fields: Some(vec!["id".into()]), ..query.clone() });
            assert_eq!(some.len(), limit.min(expected.len()), "{limit} of {query:?}");
            assert!(some.iter().all(|(key, record)| expected.contains_key(key) && record[1].is_none()), "{query:?}");
        }
    };
    use Comparison::*;
    let comparisons = [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual];
    for (comparison, holds) in comparisons.into_iter().zip([i64::eq, i64::ne, i64::lt, i64::le, i64::gt, i64::ge]) {
        check(counted(comparison, 30), &|count| count.is_some_and(|count| holds(&count, &30)));
    }
    check(filter("count", None, Equal, Value::Integer(30), false), &|count| count.is_none_or(|count| count == 30));
    check(filter("rough", None, Equal, Value::Float(0.3), true), &|count| count == Some(3));
    let is_odd = |count: i64| count % 2 == 1 || count == i64::MIN;
    check(filter("tags", Some("t1"), Equal, Value::Float(1.5), true), &|count| count.is_some_and(is_odd));
    check(Filter::All(vec![counted(Greater, 8), counted(Less, 12)]), &|count| matches!(count, Some(9..12)));
    check(Filter::Any(vec![counted(Equal, 8), counted(Equal, 12)]), &|count| matches!(count, Some(8 | 12)));
}

fn changes(store: &dyn DataStore, mut model: Model) {
    let (schema, before) = (store.schema(), model.clone());
    let snapshot = store.snapshot().unwrap();
    let mut put = |number, record: Record| {
        crate::changes::merge(model.get_mut(&key(store, number)).unwrap(), record.clone());
        store.put(key(store, number), record).unwrap();
    };
    put(3, sample(schema, &key(store, 3), 44));
    put(4, sample(schema, &key(store, 4), 7));
    put(5, schema.record([("note", Value::Text("changed".into()))]).unwrap());
    put(5, schema.record([("count", Value::Null)]).unwrap());
    assert!(store.delete(&key(store, 6)).unwrap(), "deleting a record");
    assert!(!store.delete(&key(store, 6)).unwrap(), "deleting it again");
    model.remove(&key(store, 6));
    store.flush().unwrap();
    assert_eq!(found(store, &Query::default()), model, "after changes");
    snapshot.into_iter().for_each(|old| assert_eq!(found(&*old, &Query::default()), before, "in a snapshot"));

    let query = Query { range: KeyRange::new(Some(key(store, 11)), Some(key(store, 15))), ..Query::default() };
    let left = only(&model, |key, _| !query.range.contains(key));
    assert_eq!(store.delete_by_query(&query).unwrap(), model.len() - left.len(), "the count of deleted records");
    store.flush().unwrap();
    assert_eq!(found(store, &Query::default()), left, "after deleting by a query");
}
