//! Says what is wrong with a file that is not an algorithm, before any time goes into compiling it.

use graphhost_contract::{PACKAGE, VERSION};
use wasmparser::{CanonicalFunction, Parser, Payload};

/// The size in bytes of the largest component that is run.
pub const LARGEST_COMPONENT: usize = 64 << 20;

/// The full name of one of the WIT's interfaces.
pub fn interface(name: &str) -> String {
    format!("{PACKAGE}/{name}@{VERSION}")
}

/// Fails, with the reason, unless the bytes look like an algorithm for this version of the contract.
pub fn inspect(bytes: &[u8]) -> Result<(), String> {
    if Parser::is_core_wasm(bytes) {
        return Err("it is a core WebAssembly module, not a component; wrap it with `wasm-tools component new`".into());
    }
    if !Parser::is_component(bytes) {
        return Err("it is not a WebAssembly file".into());
    }
    if bytes.len() > LARGEST_COMPONENT {
        return Err(format!("it is larger than the limit of {} MiB", LARGEST_COMPONENT >> 20));
    }
    let Outline { imports, exports, makes_resources } =
        outline(bytes).map_err(|error| format!("it is damaged: {error}"))?;
    let (algorithm, host) = (interface("algorithm"), interface("host"));
    if !exports.contains(&algorithm.as_str()) {
        let other_version = exports.iter().find_map(|name| name.strip_prefix(algorithm.trim_end_matches(VERSION)));
        return Err(match other_version {
            Some(other) => format!(
                "it was built for version {other} of {PACKAGE}, and this graphhost runs version {VERSION}; \
                 rebuild it, or use a graphhost that matches"
            ),
            None => format!("it does not export {algorithm}"),
        });
    }
    // Their handles would pile up in a table of wasmtime's that no limit covers.
    if makes_resources {
        return Err(format!("it creates resources, and {PACKAGE} has none"));
    }
    match imports.into_iter().find(|&name| name != host) {
        Some(name) => Err(format!("it imports {name}, and a guest is given nothing but {host}")),
        None => Ok(()),
    }
}

struct Outline<'a> {
    /// Of the outermost component, as are `exports`.
    imports: Vec<&'a str>,
    exports: Vec<&'a str>,
    /// At any depth.
    makes_resources: bool,
}

fn outline(bytes: &[u8]) -> wasmparser::Result<Outline<'_>> {
    let (mut imports, mut exports, mut makes_resources, mut depth) = (Vec::new(), Vec::new(), false, 0);
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                section.into_iter().try_for_each(|import| import.map(|import| imports.push(import.name.name)))?;
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                section.into_iter().try_for_each(|export| export.map(|export| exports.push(export.name.name)))?;
            }
            Payload::ComponentCanonicalSection(section) => {
                for function in section {
                    makes_resources |= matches!(function?, CanonicalFunction::ResourceNew { .. });
                }
            }
            _ => {}
        }
    }
    Ok(Outline { imports, exports, makes_resources })
}
