//! The `object_store` crate, behind calls that block.

use std::io::{self, Read};
use std::sync::Arc;

use bytes::{Buf, Bytes};
use futures_util::TryStreamExt;
use futures_util::stream::BoxStream;
use graphhost_formats::InputError;
use hdfs_native_object_store::HdfsObjectStoreBuilder;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Setting};
use object_store::buffered::BufWriter;
use object_store::path::Path;
use object_store::{ClientOptions, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::io::AsyncWriteExt;

use crate::network::{CONNECT_PATIENCE, PATIENCE, RUNTIME};
use crate::{Address, Error, Kind, Result};

const RETRIES: usize = 4;
/// S3 takes 10,000 parts, so a file may have 160 GiB.
const PART_BYTES: usize = 16 << 20;
const PARTS_UNDER_WAY: usize = 3;
const WILDCARDS: [char; 2] = ['*', '['];

#[derive(Clone)]
pub struct Client(Arc<dyn ObjectStore>);

impl std::fmt::Debug for Client {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Client")
    }
}

impl Client {
    pub fn new(address: &Address) -> Result<Self> {
        let _entered = RUNTIME.enter();
        if address.kind() == Kind::S3 {
            return Ok(Self(Arc::new(s3(address)?.build().map_err(|error| Error::usage(error.to_string()))?)));
        }
        address.allow(&[], None)?;
        let hdfs = HdfsObjectStoreBuilder::new().with_url(format!("{}://{}", address.scheme, address.hosts));
        let hdfs = address.user.iter().fold(hdfs.with_config(address.settings()), |hdfs, user| hdfs.with_user(user));
        Ok(Self(Arc::new(hdfs.build()?)))
    }

    pub fn find(&self, key: &str) -> Result<Vec<(String, u64)>> {
        if !key.is_empty() && !key.ends_with('/') {
            match RUNTIME.block_on(self.0.head(&path(key)?)) {
                Ok(file) if file.size > 0 => return Ok(vec![(key.into(), file.size)]),
                // Some servers show a folder as an empty file.
                Ok(_) | Err(object_store::Error::NotFound { .. }) => {}
                Err(other) => return Err(other.into()),
            }
        }
        let key = key.trim_end_matches('/');
        let folder = key.find(WILDCARDS).map_or(key, |wildcard| key[..wildcard].rsplit_once('/').unwrap_or_default().0);
        let pattern = glob::Pattern::new(key).map_err(|error| Error::usage(error.msg))?;
        let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        let is_wanted = |name: &str| {
            let mut folders = std::iter::successors(Some(name), |name| Some(name.rsplit_once('/')?.0));
            let is_hidden = name[folder.len()..].split('/').any(|part| part.starts_with(['.', '_']));
            !is_hidden && (folder == key || folders.any(|name| pattern.matches_with(name, options)))
        };
        let files: Vec<_> = RUNTIME.block_on(self.0.list(Some(&path(folder)?)).try_collect())?;
        let files = files.into_iter().map(|file| (file.location.to_string(), file.size));
        let mut files = Vec::from_iter(files.filter(|(name, size)| *size > 0 && is_wanted(name)));
        files.sort();
        if files.is_empty() { Err(Error::usage("there is no such file, or it is empty")) } else { Ok(files) }
    }

    pub fn read(&self, key: &str) -> Result<Box<dyn Read + Send>> {
        let chunks = RUNTIME.block_on(self.0.get(&path(key)?))?.into_stream();
        Ok(Box::new(Reader { chunks, chunk: Bytes::new() }))
    }

    pub fn write(&self, key: &str) -> Result<Writer> {
        if key.is_empty() || key.ends_with('/') {
            return Err(Error::usage("it is a folder; name a file"));
        }
        let writer = BufWriter::with_capacity(self.0.clone(), path(key)?, PART_BYTES);
        Ok(Writer(Some(writer.with_max_concurrency(PARTS_UNDER_WAY))))
    }
}

fn path(key: &str) -> Result<Path> {
    Path::parse(key).map_err(|error| Error::usage(error.to_string()))
}

fn s3(address: &Address) -> Result<AmazonS3Builder> {
    address.allow(&[], Some(&["endpoint", "region", "credentials"]))?;
    let mut s3 = AmazonS3Builder::from_env().with_bucket_name(&address.hosts);
    s3 = address.param("region").into_iter().fold(s3, AmazonS3Builder::with_region);
    s3 = address.param("endpoint").into_iter().fold(s3, |s3, url| s3.with_config(Setting::S3Endpoint, url));
    s3 = address.user.iter().fold(s3, AmazonS3Builder::with_access_key_id);
    s3 = address.password.iter().fold(s3, AmazonS3Builder::with_secret_access_key);
    let has = |setting| s3.get_config_value(&setting).is_some();
    let has_credentials = has(Setting::AccessKeyId)
        || (has(Setting::WebIdentityTokenFile) && has(Setting::RoleArn))
        || has(Setting::ContainerCredentialsRelativeUri)
        || (has(Setting::ContainerCredentialsFullUri) && has(Setting::ContainerAuthorizationTokenFile));
    let endpoint = s3.get_config_value(&Setting::S3Endpoint).or(s3.get_config_value(&Setting::Endpoint));
    // A download may take as long as it needs, while bytes keep coming.
    let options = ClientOptions::new().with_timeout_disabled().with_read_timeout(PATIENCE);
    let options = options
        .with_connect_timeout(CONNECT_PATIENCE)
        .with_allow_http(endpoint.is_some_and(|url| url.starts_with("http://")));
    let s3 = s3.with_client_options(options).with_retry(RetryConfig { max_retries: RETRIES, ..RetryConfig::default() });
    match address.param("credentials") {
        Some("none") => Ok(s3.with_skip_signature(true)),
        // Only here may the client go on to ask the machine's metadata service.
        Some("instance") => Ok(s3),
        None if has_credentials => Ok(s3),
        _ => Err(Error::usage(
            "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or add ?credentials=none for a public bucket or \
             ?credentials=instance for this machine's role",
        )),
    }
}

struct Reader {
    chunks: BoxStream<'static, object_store::Result<Bytes>>,
    chunk: Bytes,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.is_empty() {
            let next = RUNTIME.block_on(self.chunks.try_next());
            let Some(chunk) = next.map_err(|error| io::Error::other(InputError::from(Error::from(error))))? else {
                return Ok(0);
            };
            self.chunk = chunk;
        }
        (&mut self.chunk).reader().read(buffer)
    }
}

/// Dropping it before it is complete removes the parts that were sent.
pub struct Writer(Option<BufWriter>);

impl Writer {
    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let writer = self.0.as_mut().ok_or_else(|| Error::failed("the upload has failed"))?;
        let sent = RUNTIME.block_on(writer.put(Bytes::copy_from_slice(bytes)));
        // A writer that has failed must not be used again.
        Ok(sent.inspect_err(|_| self.0 = None)?)
    }

    pub fn complete(mut self) -> Result<()> {
        let mut writer = self.0.take().ok_or_else(|| Error::failed("the upload has failed"))?;
        Ok(RUNTIME.block_on(writer.shutdown())?)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.0.take().map(|mut writer| RUNTIME.block_on(writer.abort()));
    }
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        use object_store::Error::{NotFound, PermissionDenied, Unauthenticated};
        match error {
            NotFound { .. } => Self::usage("there is no such file or bucket"),
            PermissionDenied { .. } | Unauthenticated { .. } => Self::usage("access is denied; check the credentials"),
            other => Self::of_library(&other),
        }
    }
}
