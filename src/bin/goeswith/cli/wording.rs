//! Words the library's messages for the command line. They name a field of a request in backticks,
//! as `time_limit` or `strategy=kcrs`, and an operation as `needs suggest`.

use std::sync::{LazyLock, OnceLock};

use clap::Command;
use regex::{Captures, Regex};

/// Makes the whole command line's description, which most runs never need.
pub static COMMAND: OnceLock<fn() -> Command> = OnceLock::new();

/// `message` with fields as flags, and operations as commands. Quoted text is the user's, and stays.
pub fn with_flags(message: &str) -> String {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|`([a-z_ ]+)(?:=([^`]*))?`"#).expect("a valid pattern")
    });
    static ROOT: LazyLock<Option<Command>> = LazyLock::new(|| COMMAND.get().map(|make| make()));
    if !message.contains('`') {
        return message.into();
    }
    let spell = |found: &Captures| {
        let (name, root) = (found.get(1)?.as_str(), ROOT.as_ref()?);
        if let Some(flag) = flag(root, &name.replace('_', "-")) {
            return Some(
                found.get(2).map_or(flag.clone(), |value| format!("{flag} {}", value.as_str())),
            );
        }
        name.split(' ').try_fold(root, |command, word| command.find_subcommand(word))?;
        Some(format!("`goeswith {name}`"))
    };
    NAME.replace_all(message, |found: &Captures| spell(found).unwrap_or_else(|| found[0].into()))
        .into()
}

fn flag(command: &Command, name: &str) -> Option<String> {
    let own =
        command.get_arguments().find_map(|option| match (option.get_long(), option.get_short()) {
            (_, Some(short)) if name.chars().eq([short]) => Some(format!("-{name}")),
            (Some(long), _) if long == name || option.get_id() == name => Some(format!("--{long}")),
            _ => None,
        });
    own.or_else(|| command.get_subcommands().find_map(|command| flag(command, name)))
}
