//! `graphhost playground`.

use std::path::PathBuf;

use clap::Args;
use graphhost_job::Error;

use crate::display::say;

/// Write the playground as a static site, which needs no graphhost server
#[derive(Args)]
pub struct PlaygroundArgs {
    /// The folder: no file is replaced but those of an earlier export
    #[arg(long, value_name = "DIR")]
    export: PathBuf,
}

pub fn run(PlaygroundArgs { export: folder }: &PlaygroundArgs) -> Result<(), Error> {
    let is_ours = folder.join("playground-page.js").exists();
    if let Some(file) =
        graphhost_playground::FILES.iter().map(|file| folder.join(file.path)).find(|file| !is_ours && file.exists())
    {
        return Err(Error::Usage(format!("--export would overwrite {}; name another folder", file.display())));
    }
    graphhost_playground::export(folder)
        .map_err(|error| Error::Usage(format!("cannot write in {}: {error}", folder.display())))?;
    say(&format!(
        "Wrote the playground in {}. Any web server can serve it; a browser cannot open it as a file.",
        folder.display()
    ));
    Ok(())
}
