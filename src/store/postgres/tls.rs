//! Checking the server's certificate as far as libpq's `sslmode` asks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::Certificate;
use x509_cert::der::oid::db::{rfc4519::COMMON_NAME, rfc5280::ID_CE_SUBJECT_ALT_NAME};
use x509_cert::der::{Decode, Encode};

use crate::store::StoreError;

/// Which servers are accepted.
#[derive(Clone, Debug)]
pub enum Trust {
    /// The connection is encrypted, and no more.
    Anyone,
    /// Those with a certificate from an authority in this file.
    Authority(PathBuf),
    /// Those with a certificate for their name, from an authority in this file or the system's.
    Name(Option<PathBuf>),
}

pub struct Tls {
    pub trust: Trust,
    /// The files of our own certificate and key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> StoreError {
    StoreError::Address(format!("{} cannot be read: {cause}", path.display()))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, StoreError> {
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => Err(unreadable(path, "it holds no PEM certificate")),
        found => found.map_err(|cause| unreadable(path, cause)),
    }
}

impl Tls {
    /// The files are read for each connection, so that a renewed certificate needs no restart.
    pub fn connector(&self) -> Result<MakeRustlsConnect, StoreError> {
        let failed = |error: Error| StoreError::Address(error.to_string());
        let trusted = match &self.trust {
            Trust::Anyone => Vec::new(),
            Trust::Authority(file) | Trust::Name(Some(file)) => certificates(file)?,
            Trust::Name(None) => rustls_native_certs::load_native_certs().certs,
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        #[expect(deprecated, reason = "the other provider adds minutes to every build")]
        let provider = crypto::ring::default_provider();
        let algorithms = provider.signature_verification_algorithms;
        let verifier = Verifier { trust: self.trust.clone(), trusted, roots, algorithms };
        let config = rustls::ClientConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .map_err(failed)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        Ok(MakeRustlsConnect::new(match &self.identity {
            Some((certificate, key)) => {
                let key = PrivateKeyDer::from_pem_file(key).map_err(|why| unreadable(key, why))?;
                config.with_client_auth_cert(certificates(certificate)?, key).map_err(failed)?
            }
            None => config.with_no_client_auth(),
        }))
    }
}

#[derive(Debug)]
struct Verifier {
    trust: Trust,
    trusted: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

fn decoded(certificate: &CertificateDer) -> Result<Certificate, Error> {
    Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding.into())
}

/// libpq goes by the common name where a certificate lists no names, as in PostgreSQL's own recipe.
fn verify_name(certificate: &CertificateDer, name: &ServerName) -> Result<(), Error> {
    let fields = decoded(certificate)?.tbs_certificate;
    if fields.extensions.iter().flatten().any(|field| field.extn_id == ID_CE_SUBJECT_ALT_NAME) {
        return verify_server_name(&ParsedCertificate::try_from(certificate)?, name);
    }
    let mut parts = fields.subject.0.iter().flat_map(|part| part.0.iter());
    let common = parts.find(|part| part.oid == COMMON_NAME).map(|part| part.value.value());
    let is_named =
        common.is_some_and(|common| common.eq_ignore_ascii_case(name.to_str().as_bytes()));
    is_named.then_some(()).ok_or(CertificateError::NotValidForName.into())
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if matches!(self.trust, Trust::Anyone) {
            return Ok(ServerCertVerified::assertion());
        }
        // A self-signed certificate is its own authority, which the web's rules do not allow.
        if self.trusted.iter().any(|trusted| trusted == certificate) {
            let period = decoded(certificate)?.tbs_certificate.validity;
            let [from, until] =
                [period.not_before, period.not_after].map(|end| end.to_unix_duration().as_secs());
            (from..=until)
                .contains(&now.as_secs())
                .then_some(())
                .ok_or(CertificateError::Expired)?;
        } else {
            let (parsed, all) = (ParsedCertificate::try_from(certificate)?, self.algorithms.all);
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &self.roots,
                intermediates,
                now,
                all,
            )?;
        }
        if matches!(self.trust, Trust::Name(_)) {
            verify_name(certificate, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    /// By the bare key, since older tools make certificates of version 1, which webpki refuses.
    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = decoded(certificate)?.tbs_certificate.subject_public_key_info.to_der();
        let key = key.map_err(|_| CertificateError::BadEncoding)?.into();
        crypto::verify_tls13_signature_with_raw_key(message, &key, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
