//! libpq's `sslmode`, and the files that go with it.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::Config;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{Address, Error, Result};

/// The driver knows only some modes, and no files.
pub const SETTINGS: [&str; 4] = ["sslmode", "sslrootcert", "sslcert", "sslkey"];

pub fn connector(address: &Address, config: &mut Config) -> Result<MakeRustlsConnect> {
    let [mode, roots, certificate, key] = SETTINGS.map(|name| {
        address.param(name).map(String::from).or_else(|| std::env::var(format!("PG{}", name.to_uppercase())).ok())
    });
    let (mode, verifies) = match mode.as_deref() {
        Some("disable") => (SslMode::Disable, false),
        None | Some("allow" | "prefer") if roots.is_none() => (SslMode::Prefer, false),
        None | Some("allow" | "prefer" | "require") => (SslMode::Require, roots.is_some()),
        Some("verify-ca" | "verify-full") => (SslMode::Require, true),
        Some(_) => return Err(Error::usage("sslmode is disable, prefer, require, verify-ca or verify-full")),
    };
    config.ssl_mode(mode);
    let tls = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    let tls = tls.with_safe_default_protocol_versions().map_err(|error| Error::of_library(&error))?;
    let tls = if verifies {
        let mut trusted = RootCertStore::empty();
        trusted.add_parsable_certificates(match roots.as_deref() {
            None | Some("system") => rustls_native_certs::load_native_certs().certs,
            Some(file) => certificates(file)?,
        });
        tls.with_root_certificates(trusted)
    } else {
        let verifier = AnyCertificate(tls.crypto_provider().signature_verification_algorithms);
        tls.dangerous().with_custom_certificate_verifier(Arc::new(verifier))
    };
    let Some(certificate) = certificate else { return Ok(MakeRustlsConnect::new(tls.with_no_client_auth())) };
    let key_file = key.as_ref().unwrap_or(&certificate);
    let key = PrivateKeyDer::from_pem_file(key_file).map_err(|error| unusable(key_file, &error))?;
    let tls =
        tls.with_client_auth_cert(certificates(&certificate)?, key).map_err(|error| unusable(&certificate, &error))?;
    Ok(MakeRustlsConnect::new(tls))
}

fn certificates(file: &str) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(file).and_then(Iterator::collect).map_err(|error| unusable(file, &error))
}

fn unusable(file: &str, error: &dyn std::fmt::Display) -> Error {
    Error::usage(format!("cannot use {file}: {error}"))
}

/// In the modes `prefer` and `require`, libpq encrypts without asking who the server is.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

type Checked = Result<HandshakeSignatureValid, rustls::Error>;

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(&self, message: &[u8], of: &CertificateDer, signed: &DigitallySignedStruct) -> Checked {
        verify_tls12_signature(message, of, signed, &self.0)
    }

    fn verify_tls13_signature(&self, message: &[u8], of: &CertificateDer, signed: &DigitallySignedStruct) -> Checked {
        verify_tls13_signature(message, of, signed, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
