//! Where a store is: a folder, or a PostgreSQL database.

use std::convert::Infallible;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// Where a store is. It prints without a password.
#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    /// A folder that holds a SQLite file and the snapshot.
    Folder(PathBuf),
    /// A `postgres://` address. The snapshot goes to `GOESWITH_CACHE`, or the user's cache folder.
    Postgres(String),
}

impl Location {
    /// The folder for this machine's own files: the snapshot and the API key.
    pub fn local_folder(&self) -> PathBuf {
        if let Self::Folder(folder) = self {
            return folder.clone();
        }
        let variable =
            |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user_cache =
            variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let cache = variable("GOESWITH_CACHE").or_else(|| Some(user_cache?.join("goeswith")));
        let name = xxhash_rust::xxh3::xxh3_64(self.to_string().as_bytes());
        cache.unwrap_or_else(|| ".goeswith".into()).join(format!("{name:016x}"))
    }
}

impl FromStr for Location {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        // A mistyped scheme must not become a folder with the password in its name.
        Ok(if text.contains("://") {
            Self::Postgres(text.into())
        } else {
            Self::Folder(text.into())
        })
    }
}

impl From<&Path> for Location {
    fn from(folder: &Path) -> Self {
        Self::Folder(folder.into())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Postgres(address) => describe(address).fmt(f),
        }
    }
}

/// The server and database of an address, without the password.
pub(super) fn describe(address: &str) -> String {
    // A stray `@`, `/`, `?` or `#` in the password would put a part of it in the host or the path.
    let is_plain = |url: &url::Url| {
        let rest = [Some(url.path()), url.query(), url.fragment()];
        url.scheme().starts_with("postgres")
            && !rest.iter().flatten().any(|part| part.contains('@'))
    };
    match url::Url::parse(address).ok().filter(is_plain) {
        Some(url) => {
            let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
            format!("postgres://{}{port}{}", url.host_str().unwrap_or_default(), url.path())
        }
        None => "the PostgreSQL address".into(),
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Makes a folder that only its owner can read, since orders and customers will be in it.
pub fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
