//! UNSPSC codes, whose digits spell their own hierarchy.

use std::fmt;

/// Two digits each for segment, family, class and commodity; levels not used are `00`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnspscCode(u32);

impl UnspscCode {
    /// Eight digits with a segment from 10, and no level below one that is `00`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_digit());
        let code: u32 = digits.then(|| text.parse().ok())??;
        let skips_level = [100, 10_000]
            .iter()
            .any(|unit| (code / unit).is_multiple_of(100) && !code.is_multiple_of(*unit));
        (code >= 10_000_000 && !skips_level).then_some(Self(code))
    }

    /// As [`UnspscCode::parse`], and also `43211503.0` and `43.21.15.03`.
    pub fn from_cell(text: &str) -> Option<Self> {
        let is_paired = text.len() == 11 && text.split(['.', '-', ' ']).all(|pair| pair.len() == 2);
        match is_paired {
            true => Self::parse(&text.replace(['.', '-', ' '], "")),
            false => Self::parse(text.strip_suffix(".0").unwrap_or(text)),
        }
    }

    /// The code that ends a name such as `Notebook_computers_43211503`.
    pub fn ending(name: &str) -> Option<Self> {
        Self::parse(&name[name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..])
    }

    /// The code that [`UnspscCode::number`] gave, or none for 0.
    pub fn from_number(number: u32) -> Option<Self> {
        (number != 0).then_some(Self(number))
    }

    pub fn number(self) -> u32 {
        self.0
    }

    pub fn parent(self) -> Option<Self> {
        let unit =
            [100, 10_000, 1_000_000].into_iter().find(|unit| !self.0.is_multiple_of(*unit))?;
        Some(Self(self.0 - self.0 % unit))
    }
}

impl fmt::Display for UnspscCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::UnspscCode;

    #[test]
    fn parents_follow_the_digits() {
        let line = std::iter::successors(UnspscCode::parse("43211503"), |code| code.parent());
        let numbers: Vec<_> = line.map(UnspscCode::number).collect();
        assert_eq!(numbers, [43211503, 43211500, 43210000, 43000000]);
    }

    #[test]
    fn other_numbers_are_not_codes() {
        for text in ["4321150", "432115031", "10000025", "43210003", "03211503", "4321150x"] {
            assert_eq!(UnspscCode::parse(text), None, "{text}");
        }
    }
}
