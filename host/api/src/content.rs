//! The ids of uploads, which a client can work out without uploading anything.

use std::io;

use graphhost_formats::Format;
use sha2::{Digest, Sha256};

use crate::InputFlags;

/// The SHA-256 of all that is written to it.
#[derive(Default)]
pub struct Fingerprint(Sha256);

impl Fingerprint {
    /// Takes in more bytes.
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// In hexadecimal.
    pub fn finish(self) -> String {
        hex::encode(self.0.finalize())
    }

    /// That of all that a reader has.
    pub fn of(mut reader: impl io::BufRead) -> io::Result<String> {
        let mut fingerprint = Self::default();
        io::copy(&mut reader, &mut fingerprint.0).map(|_| fingerprint.finish())
    }
}

/// The SHA-256 of a component.
pub fn algorithm_id(component: &[u8]) -> String {
    hex::encode(Sha256::digest(component))
}

/// From the [canonical](InputFlags::canonical) flags, and the name and the [`Fingerprint`] of each file of edges and
/// of vertices. Of a name, only the extension counts.
pub fn graph_id(flags: &InputFlags, edges: &[(String, String)], vertices: &[(String, String)]) -> String {
    let files = |files: &[(String, String)]| -> Vec<_> {
        files.iter().map(|(name, fingerprint)| (Format::extension_of(name), fingerprint.clone())).collect()
    };
    algorithm_id(&serde_json::to_vec(&(flags, files(edges), files(vertices))).expect("it is plain data"))
}
