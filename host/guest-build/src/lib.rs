//! Builds Rust guests and wraps them as components, in one way for the bundled algorithms and for
//! an author's.

mod script;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

pub use script::{components, modules, modules_in_profile, report};

const TARGET: &str = "wasm32-unknown-unknown";

/// The `cargo build` that makes core modules of the crates in a folder, if their target is installed.
pub fn cargo_build(folder: &Path) -> Result<Command, String> {
    cargo_in_profile(folder, "guest")
}

fn cargo_in_profile(folder: &Path, profile: &str) -> Result<Command, String> {
    require_target(folder)?;
    let mut cargo = tool("cargo", folder);
    cargo.args(["build", "--profile", profile, "--target", TARGET]);
    // A crate need not define the profile.
    cargo.args(["--config", "profile.guest.inherits='release'"]);
    // This also keeps out flags that are meant for the host, such as its processor's.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128");
    Ok(cargo)
}

/// Wraps the core module at a path as a component, by the WIT that its bindings left in it.
pub fn component(module: &Path) -> Result<Vec<u8>, String> {
    let failed = |error: &dyn std::fmt::Display| format!("cannot make a component of {}: {error:#}", module.display());
    let module = fs::read(module).map_err(|error| failed(&error))?;
    let encoder = wit_component::ComponentEncoder::default().validate(true).module(&module);
    encoder.and_then(|mut encoder| encoder.encode()).map_err(|error| failed(&error))
}

fn require_target(folder: &Path) -> Result<(), String> {
    let answer = tool("rustc", folder).args(["--print", "target-libdir", "--target", TARGET]).output();
    let answer = answer.map_err(|error| format!("cannot run rustc: {error}; install Rust from https://rustup.rs"))?;
    if !answer.status.success() {
        return Err(format!("rustc failed: {}", String::from_utf8_lossy(&answer.stderr).trim()));
    }
    let installed = Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_dir();
    if installed { Ok(()) } else { Err(format!("the wasm target is missing; run `rustup target add {TARGET}`")) }
}

/// The tool that `CARGO` or `RUSTC` names, or else the one that rustup chooses for the folder.
fn tool(name: &str, folder: &Path) -> Command {
    let mut command = Command::new(env::var_os(name.to_uppercase()).unwrap_or_else(|| name.into()));
    command.current_dir(folder);
    command
}
