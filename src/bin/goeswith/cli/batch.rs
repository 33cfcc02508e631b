//! `--batch`: JSON Lines in and out, in order. A bad line gets an `error`, and the rest go on.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use goeswith::{Error, List};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::failure::Failure;
use super::output;

/// Enough to keep every core busy, and few enough that memory does not follow the file.
pub const AT_ONCE: usize = 8192;
const MAX_LINE: usize = 16 << 20;

/// A file, or standard input for `-`, as UTF-8.
pub fn open_text(path: &Path) -> Result<impl Read + use<>, Failure> {
    let bytes: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(Failure::at(path))?),
    };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

pub fn answer<R: DeserializeOwned + Send>(
    path: &Path,
    answer_each: impl Fn(&[R]) -> Result<Vec<Result<List, Error>>, Error>,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let mut input =
        Lines { reader: BufReader::with_capacity(1 << 20, open_text(path)?), number: 0 };
    let (progress, mut failed) = (output::progress("answering"), 0);
    loop {
        let lines = input.next_group().map_err(Failure::at(path))?;
        if lines.is_empty() {
            break;
        }
        let parsed: Vec<_> = lines.par_iter().map(|line| parse::<R>(&line.1)).collect();
        let mut requests = Vec::new();
        let faults: Vec<_> =
            parsed.into_iter().map(|parsed| parsed.map(|request| requests.push(request))).collect();
        let mut lists =
            answer_each(&requests)?.into_iter().map(|list| list.map_err(|error| error.to_string()));
        let answers: Vec<_> = faults
            .into_iter()
            .map(|fault| fault.and_then(|()| lists.next().expect("each request has an answer")))
            .collect();
        failed += answers.iter().filter(|answer| answer.is_err()).count();
        let written: Vec<_> =
            answers.into_par_iter().zip(&lines).map(|(answer, line)| spell(answer, line)).collect();
        progress.suspend(|| {
            written.iter().try_for_each(|line| out.write_all(line)).and_then(|()| out.flush())
        })?;
    }
    drop(progress);
    if failed > 0 {
        output::warn(&format!("{failed} of the lines could not be answered; each has its `error`"));
    }
    Ok(())
}

/// A line's number and its bytes.
type Line = (usize, Vec<u8>);

struct Lines<R> {
    reader: BufReader<R>,
    number: usize,
}

impl<R: Read> Lines<R> {
    /// The next lines that are not blank. It does not wait for more once it has one, so a program
    /// can write a request and read its answer.
    fn next_group(&mut self) -> io::Result<Vec<Line>> {
        let mut lines = Vec::new();
        while lines.is_empty() || (lines.len() < AT_ONCE && !self.reader.buffer().is_empty()) {
            let mut line = Vec::new();
            if (&mut self.reader).take(MAX_LINE as u64 + 1).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            if !line.ends_with(b"\n") && line.len() > MAX_LINE {
                self.reader.skip_until(b'\n')?;
            }
            self.number += 1;
            if !line.trim_ascii().is_empty() {
                lines.push((self.number, line));
            }
        }
        Ok(lines)
    }
}

fn parse<R: DeserializeOwned>(line: &[u8]) -> Result<R, String> {
    if line.len() > MAX_LINE {
        return Err("the line is over 16 MiB long".into());
    }
    crate::json::from_object(line.trim_ascii_end())
        .map_err(|fault| fault.message.replace("at line 1 column", "at column"))
}

fn spell(answer: Result<List, String>, (number, line): &Line) -> Vec<u8> {
    let written = match answer {
        Ok(list) => serde_json::to_vec(&list),
        Err(error) => {
            let request: Value = serde_json::from_slice(line).unwrap_or_default();
            serde_json::to_vec(&json!({ "id": request.get("id"), "line": number, "error": error }))
        }
    };
    let mut written = written.expect("plain data serialises");
    written.push(b'\n');
    written
}
