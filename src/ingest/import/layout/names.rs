//! Compares headers and cells with the lists of names that `layouts/README.md` describes.

use serde::Deserialize;

use crate::data::currency;
use crate::data::number::Number;
use crate::ingest::import::cells::{among, flag, is_missing, key, key_keeping};

/// Objects that only gather a record's fields, and members that only hold a field's value.
const WRAPPERS: &str = "metadata meta info product item attributes fields details data pricing \
    inventory offers offer g node";
const HOLDERS: &str = "amount value name path quantity";

/// The forms by which a column may be known, surest first: its letters and digits; then without
/// what is in brackets, the object around it, or a currency; and with `#` spelt out.
pub fn keys(name: &str) -> Vec<String> {
    let bare = name.split(['(', '[', '（']).next().unwrap_or_default();
    let mut keys = vec![key(name), key(bare)];
    keys.extend(bare.trim_end().ends_with(['#', '№']).then(|| key(bare) + "number"));
    if let Some((outer, inner)) = bare.split_once(['.', ':']) {
        keys.extend(among(outer, WRAPPERS).then(|| key(inner)));
        keys.extend(among(inner, HOLDERS).then(|| key(outer)));
    }
    let priced = (3..=5).find_map(|letters| {
        let (rest, word) = keys[1].split_at_checked(keys[1].len().checked_sub(letters)?)?;
        currency::of_word(word).map(|_| rest.strip_suffix("in").unwrap_or(rest).to_owned())
    });
    keys.extend(priced.filter(|rest| !rest.is_empty()));
    keys.dedup();
    keys
}

#[derive(Debug)]
pub struct Name {
    pattern: String,
    is_literal: bool,
    /// The column is an attribute as well.
    pub is_shared: bool,
    /// It counts only if the cells suit the field.
    pub is_weak: bool,
}

impl Name {
    fn new(written: &str) -> Self {
        let pattern = key_keeping(written, "*#-");
        let is_literal = !pattern.contains(['*', '#']);
        Self {
            pattern,
            is_literal,
            is_shared: written.contains('?'),
            is_weak: written.contains('~'),
        }
    }

    fn fits(&self, key: &str) -> bool {
        if self.is_literal {
            self.pattern == key
        } else {
            fits(self.pattern.as_bytes(), key.as_bytes())
        }
    }

    pub fn pattern(&self) -> &str {
        &self.pattern
    }
}

fn fits(pattern: &[u8], key: &[u8]) -> bool {
    match pattern {
        [] => key.is_empty(),
        [b'*'] => true,
        // A header is short, and a cell that is not must not take quadratic time.
        [b'*', rest @ ..] => (0..=key.len().min(200)).any(|skipped| fits(rest, &key[skipped..])),
        [b'#', rest @ ..] => {
            let digits = key.iter().take_while(|byte| byte.is_ascii_digit()).count();
            digits > 0 && fits(rest, &key[digits..])
        }
        [first, rest @ ..] => key.first() == Some(first) && fits(rest, &key[1..]),
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct Names {
    /// Best first.
    wanted: Vec<Name>,
    barred: Vec<Name>,
    /// Whether it lists `yes` or `no`.
    has_truths: bool,
}

impl From<String> for Names {
    fn from(list: String) -> Self {
        Self::new(&list)
    }
}

impl Names {
    pub fn new(list: &str) -> Self {
        let words =
            |barred| list.split_whitespace().filter(move |word| word.starts_with('!') == barred);
        Self {
            has_truths: list.split([' ', '!']).any(|word| ["yes", "no"].contains(&word)),
            wanted: words(false).map(Name::new).collect(),
            barred: words(true).map(Name::new).collect(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Name> {
        self.wanted.iter()
    }

    /// The best name that one of `keys` fits, after how well it does. The lowest is the best.
    pub fn rank(&self, keys: &[impl AsRef<str>]) -> Option<((usize, usize), &Name)> {
        let form = |name: &Name| keys.iter().position(|key| name.fits(key.as_ref()));
        let mut names = self.wanted.iter().enumerate();
        let found = names.find_map(|(place, name)| Some(((place, form(name)?), name)))?;
        self.barred.iter().all(|name| form(name).is_none()).then_some(found)
    }

    pub fn has(&self, keys: &[impl AsRef<str>]) -> bool {
        self.rank(keys).is_some()
    }

    pub fn has_cell(&self, cell: &str) -> bool {
        if self.wanted.is_empty() {
            return false;
        }
        if is_missing(cell) {
            return self.has(&["blank"]);
        }
        let word = match (!cell.contains(char::is_alphabetic)).then(|| Number::parse(cell)) {
            Some(Some(Number::Sure(number, _))) => number.to_string(),
            _ => key(cell),
        };
        match self.has_truths.then(|| flag(cell)).flatten() {
            Some(truth) => self.has(&[word.as_str(), if truth { "yes" } else { "no" }]),
            None => self.has(&[word]),
        }
    }
}
