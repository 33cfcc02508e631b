//! The one row that says what state the record is in.

use std::hash::{BuildHasher, RandomState};

use super::StoreError;
use super::database::Database;
use super::database::Value::{Bytes, Integer};
use crate::data::customer::Secret;

/// Names one state of the inputs of a snapshot part: the version that made it, and random bits
/// that keep apart two stores with the same number of commits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(pub i64);

impl Stamp {
    const RANDOM_BITS: u32 = 24;

    pub(super) fn new(version: i64) -> Self {
        let random = RandomState::new().hash_one(version) >> (u64::BITS - Self::RANDOM_BITS);
        Self(version << Self::RANDOM_BITS | random as i64)
    }

    pub fn version(self) -> i64 {
        self.0 >> Self::RANDOM_BITS
    }
}

/// The state of the record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub version: i64,
    /// The snapshot holds the live writes up to this version.
    pub checkpoint: i64,
    /// The version of the last commit that changed the sources.
    pub loaded: i64,
    pub catalogue: Stamp,
    /// Of the orders and customers, and of the catalogue that they are mapped onto.
    pub history: Stamp,
}

impl Head {
    /// This head with the stamps of a snapshot of all that it has now, and of the next commit.
    pub fn restamped(self, is_catalogue_changed: bool) -> Self {
        let history = Stamp::new(self.version + 1);
        let catalogue = if is_catalogue_changed { history } else { self.catalogue };
        Self { checkpoint: self.version, catalogue, history, ..self }
    }

    pub(super) fn read(
        database: &mut (dyn Database + 'static),
    ) -> Result<(Self, Secret), StoreError> {
        let sql =
            "SELECT version, checkpoint, loaded, catalogue_stamp, history_stamp, secret FROM head";
        let mut rows = database.rows("its version", (sql, &[]), |row| {
            let head = Self {
                version: row[0].integer()?,
                checkpoint: row[1].integer()?,
                loaded: row[2].integer()?,
                catalogue: Stamp(row[3].integer()?),
                history: Stamp(row[4].integer()?),
            };
            Some((head, Secret(row[5].bytes()?.try_into().ok()?)))
        })?;
        rows.pop().ok_or_else(|| StoreError::unreadable("its version"))
    }

    pub(super) fn write(
        self,
        secret: Secret,
        database: &mut (dyn Database + 'static),
    ) -> Result<(), StoreError> {
        let sql = "UPDATE head SET version = $1, checkpoint = $2, loaded = $3,
            catalogue_stamp = $4, history_stamp = $5, secret = $6";
        let numbers =
            [self.version, self.checkpoint, self.loaded, self.catalogue.0, self.history.0];
        database.execute(sql, &[&numbers.map(Integer)[..], &[Bytes(&secret.0)]].concat())
    }
}
