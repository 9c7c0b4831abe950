//! Trunk's hook: adds the algorithms and the samples to what it has built.

fn main() -> std::io::Result<()> {
    let folder = std::env::var_os("TRUNK_STAGING_DIR").ok_or(std::io::Error::other("this is for Trunk to run"))?;
    graphhost_playground::export(folder.as_ref())
}
