//! The core module inside a component, for a browser, which cannot run components.
//!
//! Toolchains make one module whose imports and exports bear the WIT's names, and wrap it with `wit-component`. The rest
//! of such a component only wires those up, which a host that knows this one WIT can do itself. So no code is generated.

use wasm_encoder::{MemorySection, MemoryType, RawSection};
use wasmparser::{CanonicalFunction, CanonicalOption, Parser, Payload};

use crate::interface;

const PAGE_BYTES: u64 = 1 << 16;

/// The module of a component that has passed [`inspect`](crate::inspect), changed so that its memory cannot pass `limit` bytes.
pub fn core_module(component: &[u8], limit: u64) -> Result<Vec<u8>, String> {
    let damaged = |error: wasmparser::BinaryReaderError| format!("it is damaged: {error}");
    match &main_modules(component).map_err(damaged)?[..] {
        [module] => with_memory_limit(module, limit / PAGE_BYTES).map_err(damaged),
        _ => {
            Err("a browser runs only a component that wraps one core module with UTF-8 strings; run it on a server"
                .into())
        }
    }
}

fn main_modules(component: &[u8]) -> wasmparser::Result<Vec<&[u8]>> {
    let (compute, mut current, mut found) = (interface("algorithm") + "#compute", None, Vec::new());
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::ModuleSection { unchecked_range, .. } => current = component.get(unchecked_range),
            Payload::ExportSection(exports) => {
                for export in exports {
                    found.extend(current.filter(|_| export.is_ok_and(|export| export.name == compute)));
                }
            }
            Payload::ComponentCanonicalSection(functions) => {
                for function in functions {
                    if let CanonicalFunction::Lift { options, .. } | CanonicalFunction::Lower { options, .. } =
                        function?
                        && options
                            .iter()
                            .any(|option| matches!(option, CanonicalOption::UTF16 | CanonicalOption::CompactUTF16))
                    {
                        return Ok(Vec::new());
                    }
                }
            }
            _ => {}
        }
    }
    Ok(found)
}

fn with_memory_limit(module: &[u8], pages: u64) -> wasmparser::Result<Vec<u8>> {
    let mut limited = wasm_encoder::Module::new();
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        if let Payload::MemorySection(memories) = payload {
            let (mut section, each) = (MemorySection::new(), pages / u64::from(memories.count().max(1)));
            for memory in memories {
                let wasmparser::MemoryType { initial: minimum, maximum, memory64, shared, page_size_log2 } = memory?;
                let maximum = Some(maximum.map_or(each, |own| own.min(each)));
                section.memory(MemoryType { minimum, maximum, memory64, shared, page_size_log2 });
            }
            limited.section(&section);
        } else if let Some((id, range)) = payload.as_section() {
            limited.section(&RawSection { id, data: module.get(range).unwrap_or_default() });
        }
    }
    Ok(limited.finish())
}
