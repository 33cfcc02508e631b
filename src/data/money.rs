//! Amounts of money, summed and compared exactly.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An amount in ten-thousandths of a currency's unit. In JSON it is a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "cli", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "cli", schema(value_type = f64))]
pub struct Money(i64);

const UNITS: i64 = 10_000;
/// Keeps every amount exact as a double, and sums far from overflow.
const MAX_AMOUNT: f64 = 1e11;

/// Text that is not a plain amount.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an amount; write a number below 100 billion, such as 12.50")]
pub struct ParseMoneyError(String);

impl Money {
    /// The amount of this many ten-thousandths.
    pub const fn from_units(units: i64) -> Self {
        Self(units)
    }

    /// The amount in ten-thousandths.
    pub const fn units(self) -> i64 {
        self.0
    }

    /// The nearest amount; `None` for NaN and from 100 billion up.
    pub fn from_f64(amount: f64) -> Option<Self> {
        (amount.abs() < MAX_AMOUNT).then(|| Self((amount * UNITS as f64).round() as i64))
    }

    /// The amount in whole currency units.
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / UNITS as f64
    }
}

impl FromStr for Money {
    type Err = ParseMoneyError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let amount = text.trim().parse().ok().and_then(Self::from_f64);
        amount.ok_or_else(|| ParseMoneyError(text.into()))
    }
}

/// Two decimals, or four where the amount has them.
impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let (whole, fraction) =
            (self.0.unsigned_abs() / UNITS as u64, self.0.unsigned_abs() % UNITS as u64);
        match fraction % 100 {
            0 => write!(f, "{sign}{whole}.{:02}", fraction / 100),
            _ => write!(f, "{sign}{whole}.{fraction:04}"),
        }
    }
}

impl std::iter::Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        Self(amounts.fold(0, |total, amount| total.saturating_add(amount.0)))
    }
}

impl Serialize for Money {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.to_f64())
    }
}

impl<'de> Deserialize<'de> for Money {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Shop systems often send an amount as a string.
        let amount = serde_json::Value::deserialize(deserializer)?;
        amount
            .as_str()
            .map_or_else(|| amount.to_string().parse(), str::parse)
            .map_err(serde::de::Error::custom)
    }
}
