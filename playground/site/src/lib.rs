//! The playground's files, built and embedded.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::GzDecoder;

/// Every file.
pub const FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// One file of the site.
pub struct File {
    /// Where it is, from the page.
    pub path: &'static str,
    /// Its bytes, compressed.
    pub gzip: &'static [u8],
}

impl File {
    /// Its bytes.
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        GzDecoder::new(self.gzip).read_to_end(&mut bytes).expect("the build compressed it");
        bytes
    }

    /// Its `Content-Type`.
    pub fn media_type(&self) -> &'static str {
        match self.path.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("wasm") => "application/wasm",
            _ => "text/plain; charset=utf-8",
        }
    }
}

/// Writes a site that any web server can serve, from any path.
pub fn export(folder: &Path) -> io::Result<()> {
    FILES.iter().try_for_each(|file| {
        let path = folder.join(file.path);
        path.parent().into_iter().try_for_each(fs::create_dir_all)?;
        fs::write(path, file.bytes())
    })
}
