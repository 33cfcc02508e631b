//! Tells a file's syntax from how it starts. The extension has no say.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::content::Content;
use super::error::{Fault, Result, quote};
use super::xml;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Rdf(RdfSyntax),
    Workbook,
    Json,
    Feed,
    Parquet,
    Bmecat,
    /// One category path a line, as Google and Shopify publish them.
    Paths,
    Delimited,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RdfSyntax {
    /// Also TriG, N-Triples and N-Quads.
    Turtle,
    RdfXml,
    JsonLd,
    OwlXml,
    Functional,
    Manchester,
}

/// How a text may start, after its comments. The first pattern that matches decides.
static STARTS: LazyLock<Vec<(Regex, Option<Syntax>)>> = LazyLock::new(|| {
    let rdf = |syntax| Some(Syntax::Rdf(syntax));
    let starts = [
        (
            r"<[?!]|<(BMECAT|rss|feed)>|<[^\s<>/]+\s+[^\s<>=]+\s*=|<[A-Za-z]+>\s*<[A-Za-z]+>[^\s]",
            None,
        ),
        (r"(Prefix|Ontology)\s*\(", rdf(RdfSyntax::Functional)),
        (r"(Prefix|Ontology|Class):\s", rdf(RdfSyntax::Manchester)),
        (r"@(prefix|base)|(?i:prefix\s+[^\s,;]*:\s*<|(base|graph)\s*<)", rdf(RdfSyntax::Turtle)),
        (r"<[^<>]*>\s*([<{]|a\s|[\w-]*:)|_:\S+\s|\[\s*(\]\s*)?(<|a\s)", rdf(RdfSyntax::Turtle)),
        (r"\{\s*(<|_:)|[\w-]*:[\w-]+\s+(a|[\w-]*:[\w-]+)\s", rdf(RdfSyntax::Turtle)),
        (r#"[\[{](?s:.)*"@(context|graph|id)"\s*:"#, rdf(RdfSyntax::JsonLd)),
        (r#"\{|\[\s*[\[\]{"]"#, Some(Syntax::Json)),
        (r"(\d+ - |gid://\S+\s+: )[^\r\n]*[\r\n]+(\d+ - |gid://)", Some(Syntax::Paths)),
        (r"<[A-Za-z]", None),
    ];
    // ASCII classes compile many times faster, and every command that reads a file pays for it.
    let compile = |start| Regex::new(&format!("(?-u)^(?:{start})")).expect("a valid pattern");
    starts.into_iter().map(|(start, syntax)| (compile(start), syntax)).collect()
});

impl Syntax {
    /// `None` for a file that holds nothing but comments.
    pub fn of(content: &Content) -> Result<Option<Self>> {
        if content.starts_with(b"PK\x03\x04")? {
            return Ok(Some(Self::Workbook));
        }
        if content.starts_with(b"PAR1\x15")? {
            return Ok(Some(Self::Parquet));
        }
        if content.starts_with(b"\xd0\xcf\x11\xe0")? {
            let cause = "this is an old or encrypted Excel file; save it as XLSX or CSV";
            return Err(Fault::unrecognised(cause));
        }
        let head = content.head()?;
        let odd = head.bytes().filter(|byte| *byte < 9).count();
        if odd > 2 && odd * 64 > head.len() {
            return Err(Fault::unrecognised("this is not text; save it as UTF-8 CSV or as XLSX"));
        }
        let mut start = head.trim_start();
        while ["#", "//", "```"].iter().any(|mark| start.starts_with(mark)) && !is_header(start) {
            start = start.split_once(['\n', '\r']).map_or("", |(_, rest)| rest.trim_start());
        }
        if start.is_empty() {
            // Only RDF has more comments than fill the head.
            return Ok((content.size() > head.len() as u64 * 2 + 3).then_some(TURTLE));
        }
        if !start.starts_with(['<', '@', '[', '{']) && is_path_list(start) {
            return Ok(Some(Self::Paths));
        }
        // The first word of an ordinary header settles it without the patterns.
        let word = start.trim_start_matches(|c: char| c.is_alphanumeric() || "\"_-".contains(c));
        if word.starts_with([',', ';', '\t']) {
            return Ok(Some(Self::Delimited));
        }
        match STARTS.iter().find(|(pattern, _)| pattern.is_match(start.as_bytes())) {
            Some((_, Some(syntax))) => Ok(Some(*syntax)),
            Some((_, None)) => of_xml(content).map(Some),
            None => Ok(Some(Self::Delimited)),
        }
    }
}

const TURTLE: Syntax = Syntax::Rdf(RdfSyntax::Turtle);

/// A first column called "#" is no comment.
fn is_header(line: &str) -> bool {
    line[1..].starts_with([',', ';', '\t'])
}

/// Whether lines are paths that go on from earlier lines, as in Google's list without ids.
fn is_path_list(text: &str) -> bool {
    let lines: Vec<_> = text.split(['\n', '\r']).filter(|line| !line.is_empty()).take(20).collect();
    let extends = |line: &&&str| line.rsplit_once(" > ").is_some_and(|(up, _)| lines.contains(&up));
    lines.iter().filter(extends).count() * 2 >= lines.len()
}

fn of_xml(content: &Content) -> Result<Syntax> {
    let (root, mentions_rdf) = xml::root(content)?;
    match root.as_str() {
        "rss" | "feed" => Ok(Syntax::Feed),
        _ if root.ends_with("BMECAT") => Ok(Syntax::Bmecat),
        "Ontology" => Ok(Syntax::Rdf(RdfSyntax::OwlXml)),
        _ if root.ends_with("RDF") || mentions_rdf => Ok(Syntax::Rdf(RdfSyntax::RdfXml)),
        _ => Err(Fault::unrecognised(format!(
            "XML that starts with {} is not RDF/XML, OWL/XML, BMEcat or an RSS or Atom product feed",
            quote(&root)
        ))),
    }
}
