//! Manchester syntax nests without brackets too, and its parser recurses on each level.

use std::sync::LazyLock;

use regex::Regex;

use crate::ingest::import::content::newlines;
use crate::ingest::import::error::{Fault, Result};

const QUANTIFIERS: [&str; 5] = ["some", "only", "min", "max", "exactly"];

/// Refuses restrictions (`p some q some …`) or annotations of annotations over `limit` deep.
pub fn check_nesting(text: &str, limit: usize) -> Result<()> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let name = r#"<[^<>\s]*>|(?:\\.|[^\s()\[\]{},"<#])+"#;
        Regex::new(&format!(
            r#"#.*|"(?s:[^"\\]|\\.)*"(?:\s*(?:\^\^\s*|@)(?:{name}))?|{name}|[(),]"#
        ))
        .expect("a valid pattern")
    });
    let is_any =
        |token: &str, words: &[&str]| words.iter().any(|word| token.eq_ignore_ascii_case(word));
    let mut tokens =
        TOKEN.find_iter(text).filter(|token| !token.as_str().starts_with('#')).peekable();
    // The restrictions that are open, now and at each open bracket.
    let (mut restrictions, mut at_brackets) = (0, Vec::new());
    // The lists of annotations that are open, and the tokens of the last one's entry.
    let (mut annotations, mut entry) = (0usize, 0);
    while let Some(found) = tokens.next() {
        let token = found.as_str();
        let is_property = tokens.peek().is_some_and(|next| is_any(next.as_str(), &QUANTIFIERS));
        let is_keyword = token.ends_with(':');
        match token {
            "(" => at_brackets.push(restrictions),
            ")" => restrictions = at_brackets.pop().unwrap_or(0),
            _ if is_any(token, &QUANTIFIERS) => restrictions += 1,
            _ if !is_property && (is_keyword || is_any(token, &["and", "or", ","])) => {
                restrictions = at_brackets.last().copied().unwrap_or(0);
            }
            _ => {}
        }
        (annotations, entry) = match (token, entry) {
            _ if is_any(token, &["Annotations:"]) => {
                (if entry == 0 { annotations + 1 } else { 1 }, 0)
            }
            (",", _) => (annotations, 0),
            // An entry is a property and a value, so a third token belongs to what the list is about.
            (_, 2) => (annotations.saturating_sub(1), 1),
            _ => (annotations, entry + 1),
        };
        if restrictions.max(annotations) > limit {
            return Err(Fault::too_deep(1 + newlines(&text.as_bytes()[..found.start()]), limit));
        }
    }
    Ok(())
}
