//! The kinds of product that the starter needs know, and how to tell one from a shop's own words.
//!
//! An English name ends with what the thing is, so a phrase counts only at the end: a "Bicycle
//! Rack" is no bicycle. A phrase with several meanings, marked `?` in the table, counts only where
//! its theme is evident: forks are bicycle forks among bicycles, and cutlery among kitchenware.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::starter::rows;
use super::words::words;

const KINDS: &str = include_str!("../../../ontology/starter/kinds.csv");
const THEMES: &str = include_str!("../../../ontology/starter/themes.csv");
const MAX_PHRASE: usize = 6;
/// Words that may follow what a thing is, besides those with digits; in the form that [`words`] gives.
const TRAILING: &str = "set kit pack pair sery collection pro mini xl black white grey gray red green blue navy \
    brown pink yellow orange purple silver gold";

#[derive(Deserialize)]
pub struct Kind {
    pub name: String,
    theme: String,
    words: String,
    needs: String,
    goes_with: String,
    google: String,
    shopify: String,
}

#[derive(Deserialize)]
struct Theme {
    theme: String,
    words: String,
}

struct Meaning {
    kind: usize,
    theme: usize,
    needs_theme: bool,
}

/// How evident each theme is; from [`EVIDENT`] on, it settles a phrase.
pub type Themes = Vec<f32>;
pub const EVIDENT: f32 = 0.08;

pub struct Kinds {
    pub kinds: Vec<Kind>,
    phrases: FxHashMap<Vec<String>, Vec<Meaning>>,
    cues: FxHashMap<String, Vec<usize>>,
    theme_count: usize,
}

fn list(cell: &str) -> impl Iterator<Item = &str> {
    cell.split("; ").filter(|item| !item.is_empty())
}

impl Kinds {
    pub fn new() -> Self {
        let (kinds, themes): (Vec<Kind>, Vec<Theme>) = (rows(KINDS), rows(THEMES));
        let (mut phrases, mut cues) =
            (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for (number, theme) in themes.iter().enumerate() {
            words(&theme.words)
                .into_iter()
                .for_each(|cue| cues.entry(cue).or_default().push(number));
        }
        for (number, kind) in kinds.iter().enumerate() {
            let theme =
                themes.iter().position(|theme| theme.theme == kind.theme).expect("a listed theme");
            // A name of one word is among the phrases already, or has other meanings.
            for phrase in list(&kind.words).chain(kind.name.contains(' ').then_some(&*kind.name)) {
                let meaning = Meaning { kind: number, theme, needs_theme: phrase.starts_with('?') };
                phrases.entry(words(phrase)).or_default().push(meaning);
            }
        }
        Self { kinds, phrases, cues, theme_count: themes.len() }
    }

    /// The kinds that this one needs, each with whether it is optional.
    pub fn needs(&self, kind: usize) -> impl Iterator<Item = (usize, bool)> {
        let number =
            |name| self.kinds.iter().position(|kind| kind.name == name).expect("a listed kind");
        let named = |cell, is_optional| list(cell).map(move |name| (name, is_optional));
        let Kind { needs, goes_with, .. } = &self.kinds[kind];
        named(needs, false)
            .chain(named(goes_with, true))
            .map(move |(name, is_optional)| (number(name), is_optional))
    }

    pub fn of_google_id(&self, id: &str) -> Option<usize> {
        self.kinds.iter().position(|kind| !id.is_empty() && kind.google == id)
    }

    pub fn of_shopify_id(&self, id: &str) -> Option<usize> {
        self.kinds.iter().position(|kind| !id.is_empty() && kind.shopify == id)
    }

    /// 1 for each theme that these texts have a word of, and 0 for the rest.
    pub fn themes(&self, texts: impl Iterator<Item = impl AsRef<str>>) -> Themes {
        let mut themes = vec![0.0; self.theme_count];
        for word in texts.flat_map(|text| words(text.as_ref())) {
            self.cues.get(&word).into_iter().flatten().for_each(|&theme| themes[theme] = 1.0);
        }
        themes
    }

    /// The kind that a type, title or tag names.
    pub fn named(&self, text: &str, themes: &Themes) -> Option<usize> {
        let text = text.to_lowercase();
        let asides = [" with ", " w/", " for ", " in ", " - ", " – ", " | ", "(", ":", ", "];
        let subject =
            &text[..asides.iter().filter_map(|aside| text.find(aside)).min().unwrap_or(text.len())];
        let whole =
            self.phrases.get(&words(&text)).and_then(|meanings| likeliest(meanings, themes));
        whole.or_else(|| self.ending(&words(subject), themes))
    }

    fn ending(&self, mut name: &[String], themes: &Themes) -> Option<usize> {
        loop {
            let mut starts = name.len().saturating_sub(MAX_PHRASE)..name.len();
            if let Some(kind) =
                starts.find_map(|start| likeliest(self.phrases.get(&name[start..])?, themes))
            {
                return Some(kind);
            }
            let (last, rest) = name.split_last()?;
            if !last.contains(|c: char| c.is_ascii_digit())
                && TRAILING.split(' ').all(|word| word != last)
            {
                return None;
            }
            name = rest;
        }
    }
}

fn likeliest(meanings: &[Meaning], themes: &Themes) -> Option<usize> {
    let possible =
        meanings.iter().filter(|meaning| !meaning.needs_theme || themes[meaning.theme] >= EVIDENT);
    possible
        .rev()
        .max_by(|a, b| themes[a.theme].total_cmp(&themes[b.theme]))
        .map(|meaning| meaning.kind)
}

#[cfg(test)]
mod tests {
    use super::super::starter::{Starter, StarterNeed};
    use super::*;

    #[test]
    fn a_theme_settles_a_word_with_several_meanings() {
        let kinds = Kinds::new();
        let kind = |text, about: &str| {
            kinds
                .named(text, &kinds.themes([about].iter()))
                .map(|kind| kinds.kinds[kind].name.as_str())
        };
        assert_eq!(kind("Forks", "fixie bikes"), Some("Bicycle Forks"));
        assert_eq!(kind("Forks", "kitchen"), Some("Forks"));
        assert_eq!(kind("Forks", "warehouse"), None);
        assert_eq!(kind("Kenda Tyre 700x23 with Tube", "bike"), Some("Bicycle Tires"));
        assert_eq!(kind("Bicycle Stickers", "bike"), None);
    }

    #[test]
    fn the_tables_of_ids_say_what_the_kinds_say() {
        let kinds = Kinds::new();
        let ids: [fn(&Kind) -> &String; 2] = [|kind| &kind.google, |kind| &kind.shopify];
        for (starter, id) in [Starter::Google, Starter::Shopify].into_iter().zip(ids) {
            let id = |kind: usize| id(&kinds.kinds[kind]).clone();
            let of = |from| {
                kinds.needs(from).map(move |(to, is_optional)| (id(from), id(to), is_optional))
            };
            let expected = (0..kinds.kinds.len())
                .flat_map(of)
                .filter(|need| !need.0.is_empty() && !need.1.is_empty());
            let table = rows::<StarterNeed<String>>(starter.table()).into_iter();
            assert!(
                table.map(|row| (row.id, row.need, row.optional == "yes")).eq(expected),
                "{starter:?}"
            );
        }
    }
}
