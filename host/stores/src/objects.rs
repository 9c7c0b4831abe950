//! Files in S3 and HDFS.

#[cfg(feature = "objects")]
mod client;

use std::io::{self, Read, Write};

#[cfg(feature = "objects")]
use self::client as driver;
use crate::{Address, Pending, Result};

/// One file in S3 or HDFS.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its URL.
    pub address: Address,
    /// Its length in bytes.
    pub size: u64,
    client: driver::Client,
}

impl Object {
    /// The file at a URL, those under it or those that it matches, in the order of their names. As in a folder,
    /// names that start with `.` or `_` are left out.
    pub fn find(address: &Address) -> Result<Vec<Self>> {
        let find = || {
            let client = driver::Client::new(address)?;
            let object = |(path, size)| {
                let mut address = address.clone();
                address.path = path;
                Self { address, size, client: client.clone() }
            };
            Ok(client.find(&address.path)?.into_iter().map(object).collect())
        };
        find().map_err(|error: crate::Error| error.at(address))
    }

    /// Its bytes. If the connection is lost for good, or the file changes, reading fails.
    pub fn reader(&self) -> Result<Box<dyn Read + Send>> {
        self.client.read(&self.address.path).map_err(|error| error.at(&self.address))
    }
}

/// A file on its way to S3 or HDFS, where it appears whole or not at all.
pub struct Upload {
    name: String,
    writer: driver::Writer,
}

impl Upload {
    /// Sends nothing yet.
    pub fn begin(address: &Address) -> Result<Self> {
        let writer = driver::Client::new(address).and_then(|client| client.write(&address.path));
        Ok(Self { name: address.to_string(), writer: writer.map_err(|error| error.at(address))? })
    }

    /// All is written.
    pub fn finish(self) -> Pending {
        Pending::new(self.name, || self.writer.complete())
    }
}

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.send(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What stands in for the client in a build without one. No value of it can exist.
#[cfg(not(feature = "objects"))]
mod driver {
    use crate::{Address, Error, Result};

    #[derive(Clone, Debug)]
    pub enum Client {}
    pub type Writer = Client;

    impl Client {
        pub fn new(address: &Address) -> Result<Self> {
            Err(Error::not_built(address.kind().name()))
        }

        pub fn find(&self, _: &str) -> Result<Vec<(String, u64)>> {
            match *self {}
        }

        pub fn read(&self, _: &str) -> Result<Box<dyn std::io::Read + Send>> {
            match *self {}
        }

        pub fn write(&self, _: &str) -> Result<Writer> {
            match *self {}
        }

        pub fn send(&mut self, _: &[u8]) -> Result<()> {
            match *self {}
        }

        pub fn complete(self) -> Result<()> {
            match self {}
        }
    }
}
