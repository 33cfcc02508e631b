//! SARIF 2.1.0, which code-review tools show beside the lines of a change.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Validation;
use crate::semantic::validate::finding::relative;
use crate::semantic::validate::{Code, Finding, Severity};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

fn level(severity: Severity) -> &'static str {
    ["note", "warning", "error"][severity as usize]
}

/// In a message, braces would be a placeholder, and `[a](b)` a link.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({ "text": text })
}

fn location(file: &str, line: Option<u32>) -> Value {
    let file = relative(file);
    let uri = url::Url::from_file_path(&file).map_or_else(
        |()| utf8_percent_encode(&file.replace('\\', "/"), ESCAPED).to_string(),
        String::from,
    );
    let mut physical = json!({ "artifactLocation": { "uri": uri } });
    if let Some(line) = line {
        physical["region"] = json!({ "startLine": line });
    }
    json!({ "physicalLocation": physical })
}

fn result(finding: &Finding) -> Value {
    let mut place = finding.file.as_deref().map_or(json!({}), |file| location(file, finding.line));
    place["logicalLocations"] = json!([{ "fullyQualifiedName": finding.focus }]);
    let causes = finding.causes.iter().enumerate().filter_map(|(id, cause)| {
        let mut related = location(cause.file.as_deref()?, cause.line);
        (related["id"], related["message"]) = (id.into(), message(&cause.axiom));
        Some(related)
    });
    json!({
        "ruleId": finding.code,
        "level": level(finding.severity),
        "message": message(&finding.message),
        "locations": [place],
        "relatedLocations": Vec::from_iter(causes),
    })
}

impl Validation {
    /// Writes a SARIF log. Files in the working folder are given relative to it.
    pub fn write_sarif(&self, mut out: impl Write) -> io::Result<()> {
        let rule = |code: &Code| json!({ "id": code.name, "help": message(code.remedy), "defaultConfiguration": { "level": level(code.severity) } });
        let driver = json!({ "name": "goeswith", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(Code::ALL.iter().map(rule)) });
        let run = json!({ "tool": { "driver": driver }, "results": Vec::from_iter(self.findings.iter().map(result)), "properties": self.checked });
        let log = json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] });
        serde_json::to_writer_pretty(&mut out, &log)?;
        writeln!(out)
    }
}
