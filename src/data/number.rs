//! The one reader of numbers as people write them: with currency signs, grouped digits and
//! either decimal mark.

use super::currency;

/// The character that parts a number's whole from its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// With the decimal mark that its spelling proves, if any.
    Sure(f64, Option<DecimalMark>),
    /// "1,234" or "1.234", by each decimal mark.
    Either { point: f64, comma: f64 },
}

impl Number {
    pub fn parse(cell: &str) -> Option<Self> {
        if cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
            // Only groups of three digits can be read in two ways.
            let decimals = cell.bytes().rev().position(|byte| byte == b'.');
            return match (cell.parse::<f64>(), decimals) {
                (Ok(value), None | Some(0..3)) if value.is_finite() => {
                    Some(Self::Sure(value, decimals.map(|_| DecimalMark::Point)))
                }
                _ => unsigned(cell),
            };
        }
        let narrow = |c| match c {
            '！'..='～' => char::from((c as u32 - 0xFEE0) as u8),
            '−' | '–' => '-',
            _ => c,
        };
        let cell: String = cell.chars().map(narrow).collect();
        if cell.contains(['e', 'E'])
            && let Ok(value) = cell.replace(',', ".").parse::<f64>()
        {
            return value.is_finite().then_some(Self::Sure(value, None));
        }
        let mut start = cell.find(|c: char| c.is_ascii_digit())?;
        let end = cell.rfind(|c: char| c.is_ascii_digit())? + 1;
        // The point of "$.50", but not of "Rs.50".
        let lead = cell[..start].strip_suffix(['.', ',']);
        start -= usize::from(lead.is_some_and(|lead| !lead.ends_with(char::is_alphabetic)));
        let (before, after) = (&cell[..start], cell[end..].replace(",-", "").replace(".-", ""));
        let in_brackets = before.contains('(') && after.contains(')');
        let is_negative =
            in_brackets || before.contains('-') || after.trim_start().starts_with('-');
        let in_cents = ["¢", "p", "ct", "cent", "cents"].contains(&after.trim());
        let divisor = if in_cents { 100.0 } else { 1.0 } * if is_negative { -1.0 } else { 1.0 };
        (is_unit(before) && (in_cents || is_unit(&after))).then_some(())?;
        Some(match unsigned(&cell[start..end])? {
            Self::Sure(value, mark) => Self::Sure(value / divisor, mark),
            Self::Either { point, comma } => {
                Self::Either { point: point / divisor, comma: comma / divisor }
            }
        })
    }

    /// The decimal mark that this spelling proves.
    pub fn mark(self) -> Option<DecimalMark> {
        match self {
            Self::Sure(_, mark) => mark,
            Self::Either { .. } => None,
        }
    }

    pub fn by(self, mark: DecimalMark) -> f64 {
        match (self, mark) {
            (Self::Sure(value, _), _)
            | (Self::Either { point: value, .. }, DecimalMark::Point)
            | (Self::Either { comma: value, .. }, DecimalMark::Comma) => value,
        }
    }
}

/// Whether the text beside a number leaves its value alone, which the "k" of "1.2k" does not.
fn is_unit(text: &str) -> bool {
    const WORDS: &str = "dollar dollars fr sfr р r x pc pcs piece pieces ea each unit units item \
        items stk st stück kg g l ml lb lbs per box pack pair set from ab only price inc incl inkl ex excl zzgl vat mwst net \
        netto brutto ttc ht";
    let is_sign = |c| "$£¤¥".contains(c) || ('₠'..='⃀').contains(&c);
    let is_known = |word: &str| {
        let bare = word.trim_matches(is_sign);
        bare.is_empty()
            || currency::is_code(bare)
            || currency::of_word(word).is_some()
            || bare.len() < word.len() && bare.len() < 3 && text.contains(&format!("{bare}$"))
            || WORDS.split(' ').any(|known| known == bare.to_lowercase())
    };
    text.split(|c: char| c.is_whitespace() || "()+-.:*/".contains(c)).all(is_known)
}

fn unsigned(digits: &str) -> Option<Number> {
    let (point, comma) = (spelt(digits, '.', ','), spelt(digits, ',', '.'));
    Some(match (point, comma) {
        (Some(point), Some(comma)) if point == comma => Number::Sure(point, None),
        (Some(point), Some(comma)) => Number::Either { point, comma },
        (Some(value), None) => Number::Sure(value, Some(DecimalMark::Point)),
        (None, value) => Number::Sure(value?, Some(DecimalMark::Comma)),
    })
}

/// The value, if `digits` is well formed with these marks.
fn spelt(digits: &str, decimal: char, thousands: char) -> Option<f64> {
    let all_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    all_digits(fraction).then_some(())?;
    let value: f64 = if all_digits(whole) && (decimal == '.' || whole.len() == digits.len()) {
        digits.parse().ok()?
    } else {
        let groups =
            || whole.split(|c: char| c == thousands || c.is_whitespace() || "'’".contains(c));
        let last = groups().count() - 1;
        // Groups of two are India's lakhs and crores.
        let fits = |(at, group): (usize, &str)| match at {
            0 => last == 0 || (1..=3).contains(&group.len()) && !group.starts_with('0'),
            _ => group.len() == 3 || group.len() == 2 && at < last,
        };
        (groups().all(all_digits) && groups().enumerate().all(fits)).then_some(())?;
        format!("{}.{fraction}", groups().collect::<String>()).parse().ok()?
    };
    value.is_finite().then_some(value)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::{DecimalMark, Number};

    #[test]
    fn spellings_that_speak_for_themselves() {
        let cases = [
            ("12", 12.0),
            (".5", 0.5),
            ("0,125", 0.125),
            ("$1,299.00", 1299.0),
            ("1.299,50 €", 1299.5),
            ("1\u{a0}234,5", 1234.5),
            ("CHF 1'299.-", 1299.0),
            ("Rs.1,23,456", 123456.0),
            ("(4.50)", -4.5),
            ("3-", -3.0),
            ("−２", -2.0),
            ("1.5E+2", 150.0),
            ("159.00 USD", 159.0),
            ("$.50", 0.5),
            ("99¢", 0.99),
            ("75p", 0.75),
            ("3.50/ea", 3.5),
            ("from £4.80 inc. VAT", 4.8),
        ];
        for (cell, value) in cases {
            assert!(
                matches!(Number::parse(cell), Some(Number::Sure(v, _)) if v == value),
                "{cell}"
            );
        }
    }

    #[test]
    fn other_text_is_no_number() {
        for cell in ["", ".", "1.2k", "10-20", "1.2.3", "12 34", "inf", "1e999", "ask", "5%", "<5"]
        {
            assert_eq!(Number::parse(cell), None, "{cell}");
        }
    }

    #[test]
    fn grouped_digits_keep_their_value() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for _ in 0..500 {
            let (thousands, units) =
                (random.random_range(1..1000u32), random.random_range(0..1000u32));
            let value = f64::from(thousands * 1000 + units);
            let english = Number::parse(&format!("{thousands},{units:03}")).unwrap();
            assert_eq!((english.by(DecimalMark::Point), english.mark()), (value, None));
            let german = Number::parse(&format!("{thousands}.{units:03},25")).unwrap();
            assert_eq!(german, Number::Sure(value + 0.25, Some(DecimalMark::Comma)));
        }
    }
}
