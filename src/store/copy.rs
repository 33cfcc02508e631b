//! Backing up and restoring.

use super::database::{Access, Patience, Value};
use super::schema::{self, TABLES};
use super::{FORMAT, Head, Location, Opening, Store, StoreError, Target, codec};

/// Copies one committed state of a store into an empty one, and gives its version. The tables are
/// made in the same transaction, so a copy that is cut short is no store at all.
pub fn copy(from: &Location, to: &Location) -> Result<i64, StoreError> {
    let nothing = || StoreError::NothingToCopy(from.clone());
    let mut original = Store::opened(from, Opening::Inspect)?;
    original.read(|original| {
        if original.head.version == 0 {
            return Err(nothing());
        }
        let mut copy = Target::of(to, true)?.connect(Patience::JOB)?;
        let is_empty = match copy.format()? {
            0 => true,
            FORMAT => Head::read(&mut *copy)?.0.version == 0,
            1..FORMAT => copy.integer("SELECT version FROM head", &[])? == 0,
            newer => return Err(StoreError::NewerFormat(newer)),
        };
        if !is_empty {
            return Err(StoreError::NotEmpty(to.clone()));
        }
        copy.begin(Access::Schema)?;
        super::migrate::within_transaction(&mut *copy)?;
        if Head::read(&mut *copy)?.0.version != 0 {
            return Err(StoreError::NotEmpty(to.clone()));
        }
        for table in TABLES {
            let sql = format!("SELECT {} FROM {}", table.columns.join(", "), table.name);
            copy.insert(&table, &mut |write| {
                original.database.query(&sql, &[], &mut |row| match row {
                    // The row of a trial write.
                    [Value::Text(""), ..] if table.name == schema::CHUNKS.name => Ok(()),
                    [.., Value::Bytes(chunk)] if codec::verified(chunk).is_none() => {
                        Err(StoreError::unreadable(&format!("a row of {:?}", table.name)))
                    }
                    _ => write(row),
                })
            })?;
        }
        original.head.write(original.secret, &mut *copy)?;
        copy.commit().map(|()| original.head.version)
    })
}
