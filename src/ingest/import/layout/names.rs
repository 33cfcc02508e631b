//! Compares the names of columns with the names that formats know.

use crate::ingest::import::cells::{among, key};

/// Objects that only gather a record's fields, and members that only hold a field's value.
const WRAPPERS: &str = "metadata meta info product item attributes fields details data pricing \
    inventory offers offer g node";
const HOLDERS: &str = "amount value name path quantity";
const CURRENCIES: [&str; 9] = ["euros", "euro", "eur", "usd", "gbp", "chf", "inr", "cad", "aud"];

/// The forms by which a column may be known, surest first: its letters and digits; then without
/// what is in brackets, a currency, or the object around it.
pub fn keys(name: &str) -> Vec<String> {
    let mut keys = vec![key(name)];
    let bare = name.split(['(', '[', '（']).next().unwrap_or_default();
    keys.push(key(bare));
    if let Some((outer, inner)) = bare.split_once(['.', ':']) {
        keys.extend(among(outer, WRAPPERS).then(|| key(inner)));
        keys.extend(among(inner, HOLDERS).then(|| key(outer)));
    }
    let priced = CURRENCIES.iter().find_map(|currency| keys[1].strip_suffix(currency));
    keys.extend(priced.map(|rest| rest.strip_suffix("in").unwrap_or(rest).to_owned()));
    keys.dedup();
    keys
}

fn fits(pattern: &str, key: &str) -> bool {
    let pattern = pattern.trim_start_matches('?');
    if let Some((before, after)) = pattern.split_once('#') {
        let number = key.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        return number.is_some_and(|number| number.parse::<u8>().is_ok());
    }
    let core = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => key.contains(core),
        (true, false) => key.ends_with(core),
        (false, true) => key.starts_with(core),
        (false, false) => key == core,
    }
}

/// How well a column fits a list of names, lowest best, and the name that it fits.
pub fn rank<'a>(keys: &[String], names: &'a str) -> Option<((usize, usize), &'a str)> {
    keys.iter().enumerate().find_map(|(form, key)| {
        let mut names = names.split_ascii_whitespace().enumerate();
        names.find(|(_, name)| fits(name, key)).map(|(place, name)| ((form, place), name))
    })
}

pub fn is_among(keys: &[String], names: &str) -> bool {
    rank(keys, names).is_some()
}
