//! Builds this workspace's guest crates from a build script, so that no `.wasm` is committed and
//! `cargo install` needs no other tool.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::{TARGET, cargo_in_profile, component};

/// Builds packages for wasm32 and returns the path of each one's core module.
pub fn modules(packages: &[String]) -> Result<Vec<PathBuf>, String> {
    modules_in_profile(packages, "guest", "guests")
}

/// The same in any profile, and in a target folder of this name.
pub fn modules_in_profile(packages: &[String], profile: &str, folder: &str) -> Result<Vec<PathBuf>, String> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for source in ["Cargo.toml", "wit", "guest-sdk/src", "guest-sdk/macros"] {
        println!("cargo::rerun-if-changed={}", workspace.join(source).display());
    }
    // The outer build holds the lock of its own folder. This one lies in the profile's, three above.
    let out_dir = out_dir()?;
    let target_dir = out_dir.ancestors().nth(3).unwrap_or(&out_dir).join(folder);

    let mut cargo = cargo_in_profile(&workspace, profile)?;
    cargo.args(["--locked", "--target-dir"]).arg(&target_dir);
    cargo.args(packages.iter().flat_map(|package| ["--package", package]));
    // The outer build's wrapper, such as clippy, and its folder must not reach the guests.
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env_remove("CARGO_BUILD_BUILD_DIR");
    let output = cargo.output().map_err(|error| format!("cannot run cargo: {error}"))?;
    if !output.status.success() {
        return Err(format!("{} did not build:\n{}", packages.join(", "), String::from_utf8_lossy(&output.stderr)));
    }
    let built = target_dir.join(TARGET).join(profile);
    Ok(packages.iter().map(|package| built.join(package.replace('-', "_")).with_extension("wasm")).collect())
}

/// Builds packages as components, and writes each to `PACKAGE.wasm` in `OUT_DIR`.
pub fn components(packages: &[String]) -> Result<(), String> {
    for (package, module) in packages.iter().zip(modules(packages)?) {
        let path = out_dir()?.join(package).with_extension("wasm");
        fs::write(&path, component(&module)?).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    Ok(())
}

/// Fails the build script with a message, which cargo shows line by line.
pub fn report(result: Result<(), String>) {
    result.err().iter().flat_map(|message| message.lines()).for_each(|line| println!("cargo::error={line}"));
}

fn out_dir() -> Result<PathBuf, String> {
    env::var_os("OUT_DIR").map(PathBuf::from).ok_or_else(|| "OUT_DIR is not set outside a build script".into())
}
