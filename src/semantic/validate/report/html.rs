//! One page that needs no other file, no script and no network.

use std::io::{self, Write};

use html_escape::encode_text;

use super::Validation;

/// A browser slows down on more rows than this in one group.
const MAX_ROWS: usize = 2000;
const OPEN_UP_TO: usize = 20;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>goeswith validation</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
details { border-left: 4px solid #6b7280; margin: 1rem 0; padding: .25rem 1rem }
.error { border-color: #dc2626 } .warning { border-color: #d97706 }
summary { cursor: pointer; font-weight: 600 }
table { border-collapse: collapse; width: 100% }
th, td { border-top: 1px solid #8884; padding: .3rem 1rem .3rem 0; text-align: left; vertical-align: top }
td { overflow-wrap: anywhere } td:first-child { font-family: ui-monospace, monospace; width: 25% }
p, ul { margin: .3rem 0 }
</style>"#;

impl Validation {
    /// Writes a self-contained HTML page, with the findings grouped by code.
    pub fn write_html(&self, mut out: impl Write) -> io::Result<()> {
        let summary = self.summary();
        writeln!(out, "{HEAD}\n<h1>{}</h1>", encode_text(&summary[0]))?;
        summary[1..].iter().try_for_each(|line| writeln!(out, "<p>{}</p>", encode_text(line)))?;
        for group in self.groups() {
            let (first, count) = (&group[0], group.len());
            let open = if count <= OPEN_UP_TO { " open" } else { "" };
            writeln!(
                out,
                "<details class=\"{0}\"{open}><summary>{0}: {1} ({count})</summary>",
                first.severity, first.code
            )?;
            writeln!(out, "<p>{}</p>\n<table><tr><th>Where<th>What", encode_text(first.remedy()))?;
            for finding in group.iter().take(MAX_ROWS) {
                write!(
                    out,
                    "<tr><td>{}<td>{}",
                    encode_text(&finding.place()),
                    encode_text(&finding.message)
                )?;
                let causes = finding.causes.iter().map(|cause| {
                    format!(
                        "<li>{} <small>{}</small>",
                        encode_text(&cause.axiom),
                        encode_text(&cause.place())
                    )
                });
                match String::from_iter(causes) {
                    items if items.is_empty() => writeln!(out)?,
                    items => writeln!(out, "<ul>{items}</ul>")?,
                }
            }
            writeln!(out, "</table>")?;
            if count > MAX_ROWS {
                writeln!(
                    out,
                    "<p>And {} more; the JSON report lists them all.</p>",
                    count - MAX_ROWS
                )?;
            }
            writeln!(out, "</details>")?;
        }
        writeln!(out, "</html>")
    }
}
