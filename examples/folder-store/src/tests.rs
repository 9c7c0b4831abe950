//! How to test a back end, and how to run a job on one.

use std::sync::Arc;

use graphhost_job::{Input, Job, Output, Resources, Session};
use graphhost_stores::{DataStore, Key, KeyKind, KeyRange, MemoryStore, Records, Schema, Value, conformance};

use crate::FolderStore;

#[test]
fn it_conforms() {
    let folder = tempfile::tempdir().unwrap();
    conformance::check(|schema| Arc::new(FolderStore { folder: folder.path().join("records"), schema }));
}

#[test]
fn shortest_paths_run_between_it_and_memory() {
    let (folder, schema) = (tempfile::tempdir().unwrap(), include_str!("../../gora/GEdge.avsc"));
    let schema = Schema::parse(schema, KeyKind::Text).unwrap();
    let own = |name| Arc::new(FolderStore { folder: folder.path().join(name), schema: schema.clone() });
    let memory = || Arc::new(MemoryStore::new(schema.clone()));
    let pairs: [[Arc<dyn DataStore>; 2]; 2] = [[own("edges"), memory()], [memory(), own("paths")]];
    for [edges, paths] in pairs {
        edges.create_schema().unwrap();
        for number in 0..12 {
            let fields = [("vertexInId", number), ("vertexOutId", number + 1), ("edgeWeight", 2)];
            let record = schema.record(fields.map(|(name, value)| (name, Value::Integer(value)))).unwrap();
            edges.put(Key::Text(number.to_string()), record).unwrap();
        }
        let range = KeyRange::new(Some(Key::Text("0".into())), Some(Key::Text("10".into())));
        let job = Job {
            algorithm: "sssp".into(),
            params: vec![("source".into(), "0".into())],
            input: Input { records: Some(Records { store: edges, range }), ..Input::default() },
            output: Some(Output::Records(paths.clone())),
            ..Job::default()
        };
        job.run(&Session::start(Resources::default()).unwrap(), Arc::new(())).unwrap();

        // As text, the keys from 0 to 10 are 0, 1 and 10.
        let label = |key: &str| paths.get(&Key::Text(key.into()), Some(&["label"])).unwrap()?.pop()?;
        let expected = [Some("4.0"), None, Some("")].map(|label| label.map(|text| Value::Text(text.into())));
        assert_eq!(["1-2", "2-3", "10-11"].map(label), expected);
    }
}
