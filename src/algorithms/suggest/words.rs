//! English names as lists of plain words, so that "Bike Tyres" and "bicycle tire" are one.

/// Spellings, synonyms and plurals that follow no rule.
const SAME: [(&str, &str); 6] = [
    ("bike", "bicycle"),
    ("tyre", "tire"),
    ("racquet", "racket"),
    ("lense", "len"),
    ("knive", "knife"),
    ("mice", "mouse"),
];

/// Lower case and singular. A stemmer would go too far: "Lighting" is not a light.
pub fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|&word| !word.is_empty() && word != "and");
    words.map(singular).collect()
}

fn singular(word: &str) -> String {
    let word = match word {
        _ if ["sses", "ches", "shes", "xes"].iter().any(|ending| word.ends_with(ending)) => {
            &word[..word.len() - 2]
        }
        _ if word.len() > 2 && word.ends_with('s') && !word.ends_with("ss") => {
            &word[..word.len() - 1]
        }
        _ => word,
    };
    // "Batteries" and "battery" meet, as do "hoodies" and "hoodie".
    match word.strip_suffix("ie").filter(|stem| stem.len() > 2) {
        Some(stem) => format!("{stem}y"),
        None => SAME.iter().find(|same| same.0 == word).map_or(word, |same| same.1).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn plurals_and_spellings_meet() {
        assert_eq!(
            words("Bike Tyres & Batteries, Hoodies"),
            words("bicycle tire and battery hoodie")
        );
        assert_eq!(
            words("Men's Dresses, Lenses, Ties, Watches"),
            words("men dress lens tie watch")
        );
        assert_ne!(words("Lighting"), words("Lights"));
    }
}
