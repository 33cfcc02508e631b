//! Runs the `console` blocks of the README and the docs, each page in a folder of its own.
//!
//! A `$ ` line is a command, continued by a final `\` or by `> ` lines. The lines under it must be
//! in its output, where `…` stands for anything. A page with `<!-- test data: PATH -->` gets that
//! file of the test data, and runs with the ignored tests.

use std::path::{Path, PathBuf};

use crate::serving::Server;
use crate::support::{BINARY, Run, Scratch, checkout, data, files_under};

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let files = files_under(&checkout("docs"))
        .into_iter()
        .chain(["README.md", "ARCHITECTURE.md"].map(checkout));
    let pages = files.filter(|file| file.extension().is_some_and(|extension| extension == "md"));
    pages.map(|page| (page.clone(), std::fs::read_to_string(page).unwrap()))
}

fn test_data(text: &str) -> Vec<&str> {
    text.split("<!-- test data: ").skip(1).filter_map(|rest| rest.split(" -->").next()).collect()
}

/// Each command with the lines that are shown under it.
fn commands(text: &str) -> Vec<(String, Vec<&str>)> {
    let blocks = text.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
    let mut commands: Vec<(String, Vec<&str>)> = Vec::new();
    for line in blocks.flat_map(str::lines) {
        match (line.strip_prefix("$ "), commands.last_mut()) {
            (Some(command), _) => commands.push((command.into(), Vec::new())),
            (None, Some((command, shown)))
                if shown.is_empty() && (command.ends_with('\\') || line.starts_with('>')) =>
            {
                *command += &format!(
                    "\n{}",
                    line.strip_prefix("> ").unwrap_or(line.trim_start_matches('>'))
                );
            }
            (None, Some((_, shown))) => shown.push(line),
            (None, None) => panic!("a console block must start with a command: {line}"),
        }
    }
    commands
}

fn faults_of(page: &Path, text: &str) -> Vec<String> {
    let (folder, mut server) = (Scratch::new(), None::<Server>);
    for file in ["examples", "queries"].iter().flat_map(|copied| files_under(&checkout(copied))) {
        folder.write(
            file.strip_prefix(checkout("")).unwrap().to_str().unwrap(),
            std::fs::read(&file).unwrap(),
        );
    }
    for file in test_data(text) {
        folder.write(file.rsplit('/').next().unwrap(), std::fs::read(data(file)).unwrap());
    }
    let path = format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let spaced = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut faults = Vec::new();
    for (command, shown) in commands(text) {
        let mut command = command.replace("cargo run --release --", "goeswith");
        if let Some(serve) = command.strip_suffix(" &") {
            server = Some(Server::start(
                &folder,
                &Vec::from_iter(
                    serve.split(' ').filter(|word| !["goeswith", "serve"].contains(word)),
                ),
            ));
            continue;
        }
        let mut shell = folder.program("bash");
        if let Some(server) = &server {
            command = command.replace("http://127.0.0.1:7878", &server.url);
            shell.env("KEY", &server.key).env("no_proxy", "*");
        }
        let run = Run::from(shell.args(["-c", &command]).env("PATH", &path).output().unwrap());
        let output = spaced(&format!("{} {}", run.stdout, run.stderr));
        let missing: Vec<_> = shown
            .iter()
            .flat_map(|line| line.split('…'))
            .filter(|part| !output.contains(&spaced(part)))
            .collect();
        if !matches!(run.code, Some(0 | 1)) || !missing.is_empty() {
            faults.push(format!(
                "{}\n$ {command}\nlacks {missing:?} in:\n{}{}",
                page.display(),
                run.stdout,
                run.stderr
            ));
        }
    }
    faults
}

fn run_pages(with_test_data: bool) {
    let chosen: Vec<_> =
        pages().filter(|page| test_data(&page.1).is_empty() != with_test_data).collect();
    assert!(chosen.iter().any(|page| !commands(&page.1).is_empty()));
    let faults: Vec<_> = chosen.iter().flat_map(|(page, text)| faults_of(page, text)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_commands_shown_give_the_output_shown() {
    run_pages(false);
}

#[test]
#[ignore = "reads GOESWITH_TEST_DATA"]
fn the_walk_throughs_on_real_files_hold() {
    run_pages(true);
}

#[test]
fn links_lead_somewhere() {
    for (page, text) in pages() {
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.parent().unwrap().join(target).exists(), "{}: {target}", page.display());
        }
    }
}
