//! The words of a name or of a text value.

use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::value::{Quantity, number};

/// A description's opening says what the product is; the rest would only cost time.
const MAX_WORDS: usize = 48;

/// Text in lower case, with no accents.
pub fn plain(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let bare: String = text.to_lowercase().nfd().filter(|c| !is_accent(c)).nfc().collect();
    bare.replace('ß', "ss").replace('œ', "oe")
}

/// Calls `found` with the hash and the spelling of each word. A number with its unit is one
/// word, so "1 TB" is "1024GB"; letter case, accents and a plural's "s" make no difference.
pub fn each_word<'a>(text: &'a str, mut found: impl FnMut(u64, &'a str)) {
    let mut rest = text;
    for _ in 0..MAX_WORDS {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        if rest.is_empty() {
            return;
        }
        let (hash, length) = quantity(rest).unwrap_or_else(|| {
            let length = word_length(rest);
            (word_hash(&rest[..length]), length)
        });
        found(hash, &rest[..length]);
        rest = &rest[length..];
    }
}

/// The hash and length of the number with a unit that `text` starts with.
fn quantity(text: &str) -> Option<(u64, usize)> {
    let digits =
        text.bytes().take_while(|b| b.is_ascii_digit() || matches!(b, b'.' | b',')).count();
    let unit_start = digits + usize::from(text[digits..].starts_with(' '));
    let end = unit_start + text[unit_start..].bytes().take_while(u8::is_ascii_alphabetic).count();
    if digits == 0 || end == unit_start || text[end..].starts_with(char::is_alphanumeric) {
        return None;
    }
    let quantity = Quantity::new(number(&text[..digits])?, &text[unit_start..end])?;
    Some((xxh3_64_with_seed(quantity.unit.as_bytes(), quantity.amount().to_bits()), end))
}

/// Scripts written without spaces, in which each character counts as a word.
fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}')
}

/// "LGA1700" is two words, as "LGA 1700" is; "i5", "7200U", "2.5" and "AM3+" end with one each.
fn word_length(text: &str) -> usize {
    let (mut letters, mut has_digit) = (0, false);
    for (at, c) in text.char_indices() {
        if is_ideograph(c) {
            return if at == 0 { c.len_utf8() } else { at };
        } else if c.is_ascii_digit() {
            if letters > 1 && !has_digit {
                return at;
            }
            has_digit = true;
        } else if c.is_alphanumeric() {
            letters += 1;
        } else if c == '+' && !text[at + 1..].starts_with(char::is_alphanumeric) {
            return at + text[at..].bytes().take_while(|&byte| byte == b'+').count();
        } else if !(c == '.' && has_digit && text[at + 1..].starts_with(char::is_numeric)) {
            return at;
        }
    }
    text.len()
}

fn word_hash(word: &str) -> u64 {
    let singular = |word: &[u8]| match word {
        b"true" | b"yes" => xxh3_64(b"yes"),
        b"false" => xxh3_64(b"no"),
        [stem @ .., b's'] if stem.len() > 2 && !stem.ends_with(b"s") => xxh3_64(stem),
        _ => xxh3_64(word),
    };
    let mut lower = [0; 32];
    match lower.get_mut(..word.len()) {
        Some(lower) if word.is_ascii() => {
            lower.copy_from_slice(word.as_bytes());
            lower.make_ascii_lowercase();
            singular(lower)
        }
        _ => singular(plain(word).as_bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hashes(text: &str) -> Vec<u64> {
        let mut found = Vec::new();
        each_word(text, |hash, _| found.push(hash));
        found
    }

    #[test]
    fn splits_model_names_and_keeps_quantities_whole() {
        let mut words = Vec::new();
        each_word("Core i5 7200U 2.5GHz, 128 GB SSD + (A++) 猫粮", |_, word| words.push(word));
        assert_eq!(words, ["Core", "i5", "7200U", "2.5GHz", "128 GB", "SSD", "A++", "猫", "粮"]);
    }

    #[test]
    fn spellings_give_the_same_words() {
        assert_eq!(hashes("1 TB Drives, LGA1700"), hashes("1024gb drive lga-1700"));
        assert_eq!(hashes("CAFÉ true"), hashes("cafe Yes"));
        assert_ne!(hashes("AM3+"), hashes("AM3"));
    }
}
