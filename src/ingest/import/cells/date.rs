//! Dates and times as seconds since 1970. A time without an offset is taken as UTC.

use jiff::civil::DateTime;
use jiff::tz::Offset;

/// Which comes first in a date such as 01/02/2024.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum DateOrder {
    /// 31/12/2024
    DayFirst,
    /// 12/31/2024
    MonthFirst,
}

/// A cell's moment by each order; `None` where that order gives no date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub day_first: Option<i64>,
    pub month_first: Option<i64>,
    /// Whether it names a whole day, with no time.
    pub is_day: bool,
}

const DAY: i64 = 86_400;
/// 1970-01-01 as a spreadsheet counts days.
const SERIAL_EPOCH: f64 = 25_569.0;
/// How the months' names start in English, German, French, Spanish, Italian and Dutch.
const MONTHS: [&str; 12] = [
    "jan ene gen",
    "feb fév fev",
    "mar mär mrz maa mrt",
    "apr avr abr",
    "may mai mag mei",
    "jun juin giu",
    "jul juil lug",
    "aug aoû ago",
    "sep set",
    "oct okt ott",
    "nov",
    "dec dez déc dic",
];

impl Moment {
    pub fn parse(cell: &str) -> Option<Self> {
        let is_day = !cell.contains(':');
        let sure = |time| Self { day_first: Some(time), month_first: Some(time), is_day };
        if let Ok(number) = cell.parse::<f64>() {
            return counted(number).map(|time| Self { is_day: time % DAY == 0, ..sure(time) });
        }
        let (date, time) = match cell.find(':') {
            Some(colon) => {
                cell.split_at(cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len())
            }
            None => (cell, ""),
        };
        let seconds = time_of_day(time)?;
        let runs = |of: fn(char) -> bool| date.split(move |c| !of(c)).filter(|run| !run.is_empty());
        let is_month = |word: &str| {
            let word = (word.len() > 2).then(|| word.to_lowercase())?;
            MONTHS.iter().position(|starts| starts.split(' ').any(|start| word.starts_with(start)))
        };
        // A weekday, such as "mardi", comes first.
        let month = runs(char::is_alphabetic).rev().find_map(is_month).map(|at| at as i64 + 1);
        let numbers: Vec<&str> = runs(|c| c.is_ascii_digit()).collect();
        let at = |year: &str, month: i64, day: &str| {
            let year = match (year.len(), year.parse::<i64>().ok()?) {
                (2, short) => short + if short < 70 { 2000 } else { 1900 },
                (4, full) => full,
                _ => return None,
            };
            Some(midnight(year, month, day.parse().ok()?)? + seconds)
        };
        match (month, &numbers[..]) {
            (Some(month), &[year, day]) if year.len() == 4 => at(year, month, day).map(sure),
            (Some(month), &[day, year]) => at(year, month, day).map(sure),
            (None, &[year, month, day]) if year.len() == 4 => {
                at(year, month.parse().ok()?, day).map(sure)
            }
            (None, &[first, second, year]) => {
                let day_first = at(year, second.parse().ok()?, first);
                let month_first = at(year, first.parse().ok()?, second);
                day_first.or(month_first).map(|_| Self { day_first, month_first, is_day })
            }
            (None, &[packed]) if packed.len() == 8 => {
                counted(packed.parse().ok()?).map(|day| sure(day + seconds))
            }
            _ => None,
        }
    }

    /// As the end of a period, which takes in the whole of its last day.
    pub fn ending(self) -> Self {
        let end = |start: Option<i64>| start.map(|start| start + i64::from(self.is_day) * DAY);
        Self { day_first: end(self.day_first), month_first: end(self.month_first), is_day: false }
    }

    /// The moment, if the order of day and month makes no difference.
    pub fn sure(self) -> Option<i64> {
        self.day_first.filter(|_| self.day_first == self.month_first)
    }

    /// The order that this spelling proves.
    pub fn order(self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    pub fn by(self, order: DateOrder) -> Option<i64> {
        if order == DateOrder::DayFirst { self.day_first } else { self.month_first }
    }
}

fn midnight(year: i64, month: i64, day: i64) -> Option<i64> {
    let (year, month, day) = (year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?);
    let start = DateTime::new(year, month, day, 0, 0, 0, 0).ok()?;
    Some(Offset::UTC.to_timestamp(start).ok()?.as_second())
}

/// A bare number, told apart by its size: a spreadsheet's day, YYYYMMDD, or seconds down to
/// nanoseconds.
fn counted(number: f64) -> Option<i64> {
    let whole = number as i64;
    match whole {
        20_000..80_000 => Some(((number - SERIAL_EPOCH) * DAY as f64).round() as i64),
        19_000_000..22_000_000 => midnight(whole / 10_000, whole / 100 % 100, whole % 100),
        100_000_000..10_000_000_000 => Some(whole),
        100_000_000_000.. if whole.ilog10() % 3 != 1 && whole < i64::MAX => {
            counted(number / 1000.0)
        }
        _ => None,
    }
}

/// Seconds from midnight UTC, for "9:05", "09:05:07.5Z", "9:05 PM" or "09:05:07 -0400".
fn time_of_day(text: &str) -> Option<i64> {
    if text.is_empty() {
        return Some(0);
    }
    let end = text.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.');
    let (clock, rest) = text.split_at(end.unwrap_or(text.len()));
    let mut parts = clock.split('.').next()?.split(':').map(|part| part.parse::<u8>().ok());
    let (mut hour, minute, second) =
        (parts.next()??, parts.next()??, parts.next().unwrap_or(Some(0))?);
    let rest = rest.trim().to_ascii_uppercase().replace('.', "");
    let mut zone = rest.as_str();
    if let Some(after) = zone.strip_prefix("AM").or_else(|| zone.strip_prefix("PM")) {
        hour = (hour <= 12).then_some(hour % 12 + if zone.starts_with('P') { 12 } else { 0 })?;
        zone = after.trim();
    }
    (hour < 24 && minute < 60 && second <= 60).then_some(())?;
    Some(i64::from(hour) * 3600 + i64::from(minute) * 60 + i64::from(second) - offset(zone)?)
}

fn offset(zone: &str) -> Option<i64> {
    let zone = zone.trim_start_matches("UTC").trim_start_matches("GMT").trim_start_matches('Z');
    let Some(digits) = zone.strip_prefix(['+', '-']) else {
        // RFC 2822 knows the names of North America's zones, and takes any other as UTC.
        let named = || jiff::fmt::rfc2822::parse(&format!("1 Jan 1970 00:00 {zone}")).ok();
        return if zone.is_empty() { Some(0) } else { Some(-named()?.timestamp().as_second()) };
    };
    let number = i64::from(digits.replace(':', "").parse::<u16>().ok()?);
    let minutes = if digits.len() <= 2 { number * 60 } else { number / 100 * 60 + number % 100 };
    (minutes <= 18 * 60).then_some(minutes * if zone.starts_with('-') { -60 } else { 60 })
}

#[cfg(test)]
mod tests {
    use super::{DateOrder, Moment};

    /// `date -ud '2024-03-25 14:30' +%s`
    const AFTERNOON: i64 = 1_711_377_000;

    #[test]
    fn spellings_of_one_moment() {
        let spellings = [
            "2024-03-25 14:30",
            "2024-03-25T14:30:00.250Z",
            "2024-03-25 10:30:00 -0400",
            "2024-03-25T20:00:00+05:30",
            "2024/3/25 2:30 PM",
            "25.03.24 14:30",
            "3/25/2024 14:30",
            "Mon, 25 Mar 2024 14:30:00 GMT",
            "March 25th, 2024 2:30 pm",
            "45376.6041666667",
            "2024-03-25 10:30 EDT",
            "mardi 25 mars 2024 14:30",
            "1711377000",
            "1711377000000",
        ];
        for cell in spellings {
            let moment = Moment::parse(cell).expect(cell);
            assert_eq!(moment.day_first.or(moment.month_first), Some(AFTERNOON), "{cell}");
        }
    }

    #[test]
    fn only_a_day_past_twelve_proves_the_order() {
        let order = |cell| Moment::parse(cell).unwrap().order();
        assert_eq!(order("01/02/2024"), None);
        assert_eq!(order("13/02/2024"), Some(DateOrder::DayFirst));
        assert_eq!(order("02/13/2024"), Some(DateOrder::MonthFirst));
    }

    #[test]
    fn impossible_dates_are_refused() {
        for cell in ["2023-02-29", "13/13/2024", "2024-03-25 25:00", "soon", "7", "NaN", "1:"] {
            assert_eq!(Moment::parse(cell), None, "{cell}");
        }
    }
}
