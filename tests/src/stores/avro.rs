//! Avro as the format of a table, checked with the Avro library.

use apache_avro::types::Value;
use apache_avro::{Codec, Reader, Schema, Writer};
use libtest_mimic::Trial;

use crate::support::Folder;

pub fn trials() -> Vec<Trial> {
    trials![a_file_is_read_and_written_as_a_table]
}

pub fn records(folder: &Folder, name: &str) -> Vec<serde_json::Value> {
    let reader = Reader::new(std::fs::File::open(folder.path(name)).unwrap()).unwrap();
    reader.map(|record| record.unwrap().try_into().unwrap()).collect()
}

fn a_file_is_read_and_written_as_a_table() {
    let fields = r#"[{"name": "src", "type": "int"}, {"name": "dst", "type": ["null", "long"]},
        {"name": "weight", "type": "float"}, {"name": "tags", "type": {"type": "array", "items": "string"}}]"#;
    let schema = Schema::parse_str(&format!(r#"{{"type": "record", "name": "E", "fields": {fields}}}"#)).unwrap();
    let file = |targets: &[Option<i64>]| {
        let mut writer = Writer::with_codec(&schema, Vec::new(), Codec::Deflate(Default::default())).unwrap();
        for (source, &target) in (-1..).zip(targets) {
            let values = [Value::Int(source), target.into(), Value::Float(0.5), Value::Array(vec!["x".into()])];
            writer
                .append_value(Value::Record(
                    ["src", "dst", "weight", "tags"].map(String::from).into_iter().zip(values).collect(),
                ))
                .unwrap();
        }
        writer.into_inner().unwrap()
    };
    let (folder, whole) = (Folder::new(), file(&[Some(0), Some(1 << 40)]));
    folder.write("edges", &whole);
    folder.write("names.csv", "id,first name\n0,é\n");
    folder.run("run sssp -p source=-1 -i edges --vertices names.csv --carry all -o out.avro").succeeded();
    let expected = serde_json::json!([
        {"id": -1, "distance": 0.0, "previous": null, "first_name": null},
        {"id": 0, "distance": 0.5, "previous": -1, "first_name": "é"},
        {"id": 1i64 << 40, "distance": 1.0, "previous": 0, "first_name": null},
    ]);
    assert_eq!(serde_json::Value::from(records(&folder, "out.avro")), expected);
    assert_eq!(
        folder.run("run wcc -i edges --vertices out.avro --carry all").succeeded().column("first name"),
        ["", "é", ""]
    );

    folder.write("gap.avro", file(&[Some(0), None]));
    folder.run("run wcc -i gap.avro").failed(2, &["record 2", "the target has no value"]);
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x84;
        folder.write("damaged.avro", damaged);
        assert!(matches!(folder.run("info -i damaged.avro").code, Some(0 | 2)), "byte {at}");
    }
    folder.write("cut.avro", &whole[..whole.len() - 20]);
    folder.run("run wcc -i cut.avro").failed(2, &["cut.avro", "Avro"]);
}
