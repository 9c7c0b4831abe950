//! The flags for databases, and for records that Gora's files describe.

use std::path::PathBuf;

use clap::Args;
use graphhost_export::Format;
use graphhost_job::{Error, Output, store_failure};
use graphhost_stores::{Gora, KeyRange, Records, Value, WriteMode};

use crate::flags::one_of;

#[derive(Args)]
#[command(next_help_heading = "Records")]
pub struct RecordFlags {
    /// Read records of this Avro schema, from where --properties or else --input says
    #[arg(long, value_name = "X.avsc")]
    schema: Option<PathBuf>,
    /// Where the store keeps each field
    #[arg(long, value_name = "gora-X-mapping.xml")]
    mapping: Option<PathBuf>,
    /// Which store it is, and how to reach it
    #[arg(long, value_name = "gora.properties")]
    properties: Option<PathBuf>,
    /// The least key to read
    #[arg(long, value_name = "KEY", requires = "schema", allow_negative_numbers = true)]
    start_key: Option<String>,
    /// The greatest key to read
    #[arg(long, value_name = "KEY", requires = "schema", allow_negative_numbers = true)]
    end_key: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Databases")]
pub struct StoreOutputFlags {
    /// What to do about a table that exists [default: create, which refuses]
    #[arg(long, value_name = "MODE", value_parser = one_of::<WriteMode>(WriteMode::NAMES))]
    pub write_mode: Option<WriteMode>,
    /// Write records of this Avro schema, to where --output or else the properties say
    #[arg(long, value_name = "X.avsc", conflicts_with = "output_format")]
    output_schema: Option<PathBuf>,
    /// Their mapping [default: --mapping]
    #[arg(long, value_name = "FILE", requires = "output_schema")]
    output_mapping: Option<PathBuf>,
    /// Their properties [default: --properties]
    #[arg(long, value_name = "FILE", requires = "output_schema")]
    output_properties: Option<PathBuf>,
}

impl RecordFlags {
    /// With a schema, the `inputs` are the store's location, and are taken.
    pub fn open(self, inputs: &mut Vec<PathBuf>) -> Result<Option<Records>, Error> {
        let Self { schema, mapping, properties, start_key, end_key } = self;
        let Some(schema) = schema else {
            let is_idle = mapping.is_some() || properties.is_some();
            return if is_idle {
                Err(Error::Usage("--mapping and --properties need --schema or --output-schema".into()))
            } else {
                Ok(None)
            };
        };
        if inputs.len() > 1 {
            return Err(Error::Usage("with --schema, --input is one database or one Avro file".into()));
        }
        let open = || {
            let store = Gora { schema, mapping, properties, location: inputs.pop(), is_output: false }.open()?;
            let key = |key: Option<String>, flag| {
                key.map(|key| store.schema().key.key(Value::Text(key)).map_err(|error| error.at(flag))).transpose()
            };
            let (start, end) = (key(start_key, "--start-key")?, key(end_key, "--end-key")?);
            if start.as_ref().zip(end.as_ref()).is_some_and(|(start, end)| start > end) {
                return Err(graphhost_stores::Error::usage(
                    "--start-key is after --end-key; as strings, 2 is after 10",
                ));
            }
            let range = KeyRange::new(start, end);
            Ok(Some(Records { store, range }))
        };
        open().map_err(store_failure)
    }
}

impl StoreOutputFlags {
    /// The output at `path`, or the records that these flags describe. If the input has no schema, its mapping and
    /// its properties are taken.
    pub fn output(
        self,
        path: Option<PathBuf>,
        format: Option<Format>,
        input: &mut RecordFlags,
    ) -> Result<Option<Output>, Error> {
        let Some(schema) = self.output_schema else { return Ok(path.map(|path| Output::At { path, format })) };
        let is_shared = input.schema.is_some();
        let of_input = |file: &mut Option<PathBuf>| if is_shared { file.clone() } else { file.take() };
        let (mapping, properties) = (of_input(&mut input.mapping), of_input(&mut input.properties));
        // An Avro file needs no mapping, and the input's may lack this schema.
        let is_file = path.as_ref().is_some_and(|path| path.extension().is_some_and(|extension| extension == "avro"));
        let mapping = self.output_mapping.or(mapping.filter(|_| !is_file));
        let gora = Gora {
            schema,
            mapping,
            properties: self.output_properties.or(properties),
            location: path,
            is_output: true,
        };
        Ok(Some(Output::Records(gora.open().map_err(store_failure)?)))
    }
}
