//! The record in PostgreSQL, shared by any number of replicas.

use std::sync::Arc;
use std::time::Duration;

use postgres::binary_copy::BinaryCopyInWriter;
use postgres::config::SslMode;
use postgres::error::SqlState;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::private::BytesMut;
use postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::StoreError;
use super::database::{Access, Database, FORMAT, RowSink, SCHEMA, Table, Value};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Our tables live in a schema of their own, so the database can be shared.
const SESSION: &str = "SET search_path = goeswith; SET synchronous_commit = on";

type Fault = Box<dyn std::error::Error + Sync + Send>;

pub struct Postgres(Client);

/// The server and database of an address, without the password.
pub fn describe(address: &str) -> String {
    match url::Url::parse(address) {
        Ok(url) if address.parse::<Config>().is_ok() && !url.path().contains('@') => {
            let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
            format!("postgres://{}{port}{}", url.host_str().unwrap_or_default(), url.path())
        }
        _ => "the PostgreSQL address".into(),
    }
}

fn configure(address: &str) -> Result<Config, StoreError> {
    // The driver's `require` already checks the certificate and the name, as libpq's `verify-full` does.
    let address = address.replace("sslmode=verify-full", "sslmode=require");
    // The parser's own message may quote a part of the password.
    let mut config: Config = address.parse().map_err(|_| StoreError::Address)?;
    if config.get_password().is_none()
        && let Ok(password) = std::env::var("PGPASSWORD")
    {
        config.password(password);
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    if !address.contains("sslmode=") {
        let is_local = |host: &postgres::config::Host| match host {
            postgres::config::Host::Tcp(name) => {
                name == "localhost"
                    || name.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
            }
            #[cfg(unix)]
            postgres::config::Host::Unix(_) => true,
        };
        let stays_here =
            config.get_hosts().iter().all(is_local) && config.get_hostaddrs().is_empty();
        config.ssl_mode(if stays_here { SslMode::Disable } else { SslMode::Require });
    }
    config.application_name("goeswith").keepalives_idle(Duration::from_secs(10));
    config.tcp_user_timeout(Duration::from_secs(30));
    Ok(config)
}

impl Postgres {
    pub fn open(address: &str) -> Result<Self, StoreError> {
        let config = configure(address)?;
        let mut roots = rustls::RootCertStore::empty();
        if config.get_ssl_mode() != SslMode::Disable {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        }
        #[expect(deprecated, reason = "the other provider adds minutes to every build")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = rustls::ClientConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .map_err(|error| StoreError::Database(error.to_string()))?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let mut client = config.connect(MakeRustlsConnect::new(tls)).map_err(|error| {
            StoreError::Unavailable(format!(
                "cannot connect to {}: {}",
                describe(address),
                cause(&error)
            ))
        })?;
        client.batch_execute(SESSION)?;
        Ok(Self(client))
    }
}

/// The server's message without its details, which may quote rows.
fn cause(error: &postgres::Error) -> String {
    match (error.as_db_error(), std::error::Error::source(error)) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}

impl From<postgres::Error> for StoreError {
    fn from(error: postgres::Error) -> Self {
        // Classes 08 and 57: the connection failed, or the server is going down.
        let is_passing =
            |state: &SqlState| ["08", "57"].iter().any(|class| state.code().starts_with(class));
        match error.code() {
            Some(state) if !is_passing(state) => Self::Database(cause(&error)),
            _ => Self::Unavailable(cause(&error)),
        }
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Fault> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(integer) => integer.to_sql(kind, out),
            Self::Text(text) => text.to_sql(kind, out),
            Self::Bytes(bytes) => bytes.to_sql(kind, out),
        }
    }

    fn accepts(kind: &Type) -> bool {
        [Type::INT8, Type::TEXT, Type::BYTEA].contains(kind)
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Value<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Result<Self, Fault> {
        Ok(match *kind {
            Type::INT8 => Self::Integer(i64::from_sql(kind, raw)?),
            Type::TEXT => Self::Text(str::from_utf8(raw)?),
            _ => Self::Bytes(raw),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Fault> {
        Ok(Self::Null)
    }

    fn accepts(kind: &Type) -> bool {
        <Self as ToSql>::accepts(kind)
    }
}

impl Database for Postgres {
    fn begin(&mut self, access: Access) -> Result<(), StoreError> {
        self.batch(match access {
            Access::Read => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
            Access::Write => {
                "BEGIN ISOLATION LEVEL READ COMMITTED; LOCK TABLE head IN EXCLUSIVE MODE"
            }
        })
    }

    fn batch(&mut self, sql: &str) -> Result<(), StoreError> {
        Ok(self.0.batch_execute(sql)?)
    }

    fn query(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        each: RowSink<'_>,
    ) -> Result<(), StoreError> {
        let mut rows = self.0.query_raw(sql, parameters)?;
        while let Some(row) = rows.next()? {
            each(&(0..row.len()).map(|at| row.try_get(at)).collect::<Result<Vec<_>, _>>()?)?;
        }
        Ok(())
    }

    /// `COPY` cannot replace rows, so it fills a temporary table unless the real one is empty.
    fn upsert(
        &mut self,
        table: &Table,
        produce: &mut dyn FnMut(RowSink<'_>) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let (name, columns) = (table.name, table.columns.join(", "));
        let probe = self.0.prepare(&format!("SELECT {columns} FROM {name} LIMIT 1"))?;
        let types: Vec<_> = probe.columns().iter().map(|column| column.type_().clone()).collect();
        let is_empty =
            self.0.query_one(&format!("SELECT NOT EXISTS (SELECT FROM {name})"), &[])?.get(0);
        let target = if is_empty { name.to_owned() } else { format!("incoming_{name}") };
        if !is_empty {
            self.batch(&format!("CREATE TEMPORARY TABLE IF NOT EXISTS {target} (LIKE {name})"))?;
        }
        let copy = self.0.copy_in(&format!("COPY {target} ({columns}) FROM STDIN BINARY"))?;
        let mut writer = BinaryCopyInWriter::new(copy, &types);
        produce(&mut |row| Ok(writer.write_raw(row)?))?;
        writer.finish()?;
        if is_empty {
            return Ok(());
        }
        let moved = format!("INSERT INTO {name} ({columns}) SELECT {columns} FROM {target}");
        self.batch(&format!("{moved} {}; TRUNCATE {target}", table.on_conflict()))
    }

    fn format(&mut self) -> Result<i64, StoreError> {
        let exists = "SELECT FROM pg_tables WHERE schemaname = 'goeswith' AND tablename = 'format'";
        if self.0.query_opt(exists, &[])?.is_none() {
            return Ok(0);
        }
        Ok(self.0.query_one("SELECT version FROM format", &[])?.try_get(0)?)
    }

    fn create(&mut self) -> Result<(), StoreError> {
        self.batch("BEGIN; SELECT pg_advisory_xact_lock(hashtext('goeswith'))")?;
        if self.format()? == 0 {
            // Chunks are large and written often; compressing them would triple the time of a load.
            self.batch(&format!(
                "CREATE SCHEMA IF NOT EXISTS goeswith; {SCHEMA}
                 ALTER TABLE chunks ALTER bytes SET STORAGE EXTERNAL;
                 CREATE TABLE format AS SELECT {FORMAT}::BIGINT AS version"
            ))?;
        }
        self.batch("COMMIT")
    }

    fn scrub(&mut self) -> Result<(), StoreError> {
        self.batch("VACUUM (FULL, ANALYZE) orders, customers")
    }
}
