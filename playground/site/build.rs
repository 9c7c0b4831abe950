//! Builds every file of the playground, compresses it, and lists it for `lib.rs` to embed.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use flate2::Compression;
use flate2::write::GzEncoder;
use graphhost_guest_build::{component, modules, report};

type Files = Vec<(String, Vec<u8>)>;

fn main() {
    report(embed().map_err(|error| error.to_string()));
}

/// A folder's entries, by name.
fn listed(folder: &str) -> Result<Vec<(String, PathBuf)>, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        entries.push((entry.file_name().to_string_lossy().into_owned(), entry.path()));
    }
    entries.sort();
    Ok(entries)
}

fn embed() -> Result<(), Box<dyn Error>> {
    let (out, mut files) = (PathBuf::from(env::var("OUT_DIR")?), library()?);
    #[cfg(feature = "page")]
    files.extend(page()?);
    let mut list = String::new();
    for (index, (path, bytes)) in files.drain(..).enumerate() {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&bytes)?;
        fs::write(out.join(index.to_string()), encoder.finish()?)?;
        list += &format!(r#"File {{ path: {path:?}, gzip: include_bytes!(concat!(env!("OUT_DIR"), "/{index}")) }},"#);
    }
    Ok(fs::write(out.join("files.rs"), format!("&[{list}]"))?)
}

/// The algorithms with their sources, and the samples.
fn library() -> Result<Files, Box<dyn Error>> {
    let mut guests = listed("../../algorithms")?;
    guests.extend(listed("../../examples")?.into_iter().filter(|(name, _)| name.starts_with("textbook-")));
    let (names, folders): (Vec<_>, Vec<_>) =
        guests.into_iter().filter(|(_, folder)| folder.join("Cargo.toml").is_file()).unzip();
    let mut files = vec![("algorithms/index.txt".to_owned(), names.join("\n").into_bytes())];
    for ((name, folder), module) in names.iter().zip(folders).zip(modules(&names)?) {
        files.push((format!("algorithms/{name}.wasm"), component(&module)?));
        files.push((format!("algorithms/{name}.rs"), fs::read(folder.join("src/lib.rs"))?));
    }
    let transit = ("transit.csv".to_owned(), Path::new("../../examples/edges.csv").to_owned());
    for (name, path) in listed("../samples")?.into_iter().chain([transit]) {
        files.push((format!("samples/{name}"), fs::read(path)?));
    }
    Ok(files)
}

/// What Trunk would make of `index.html`, with no tool but cargo.
#[cfg(feature = "page")]
fn page() -> Result<Files, Box<dyn Error>> {
    let host =
        ["answer", "api", "component", "engine", "export", "formats", "graph"].map(|name| format!("../../host/{name}"));
    for source in host.iter().map(String::as_str).chain([
        "../page",
        "../protocol",
        "../worker",
        "../index.html",
        "../../Cargo.lock",
    ]) {
        println!("cargo::rerun-if-changed={source}");
    }
    let html = fs::read_to_string("../index.html")?;
    let html: String = html.split_inclusive('\n').filter(|line| !line.contains("data-trunk")).collect();
    let mut files = vec![("index.html".to_owned(), html.into_bytes())];
    for (name, path) in listed("../static")? {
        files.push((format!("static/{name}"), fs::read(path)?));
    }
    let packages = ["playground-page", "playground-worker"].map(String::from);
    for (package, module) in packages.iter().zip(graphhost_guest_build::modules_in_profile(&packages, "web", "web")?) {
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        let mut output =
            bindgen.input_path(module).out_name(package).web(true)?.remove_name_section(true).generate_output()?;
        files.push((format!("{package}.js"), output.js().into()));
        files.push((format!("{package}_bg.wasm"), output.wasm_mut().emit_wasm()));
    }
    Ok(files)
}
