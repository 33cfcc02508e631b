//! Runs the binary in a scratch folder.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use goeswith::{Engine, Files, Input, Progress};
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_goeswith");

/// A path in the checkout.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of the test data, for a test that is marked ignored.
pub fn data(path: &str) -> String {
    let folder =
        std::env::var("GOESWITH_TEST_DATA").expect("GOESWITH_TEST_DATA names the test data");
    checkout(&folder).join(path).canonicalize().expect(path).display().to_string()
}

/// An empty working folder. The default store is inside it.
pub struct Scratch {
    folder: tempfile::TempDir,
    store: Option<String>,
}

/// How a run ended.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}

impl Scratch {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), store: None }
    }

    /// A folder whose commands use the store at this address.
    pub fn on(store: String) -> Self {
        Self { store: Some(store), ..Self::new() }
    }

    pub fn store(&self) -> String {
        self.store.clone().unwrap_or_else(|| self.path(".goeswith").display().to_string())
    }

    /// A folder with these files, loaded into its store.
    #[track_caller]
    pub fn loaded(files: &[(&str, &str)]) -> Self {
        let scratch = Self::new();
        files.iter().for_each(|(name, text)| scratch.write(name, text));
        scratch.ok(&Vec::from_iter(["load"].into_iter().chain(files.iter().map(|file| file.0))));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// Any program, set to run here with none of the user's settings.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .env_remove("GOESWITH_STORE")
            .env_remove("GOESWITH_API_KEY");
        command.env("GOESWITH_CACHE", self.path("cache"));
        command.envs(self.store.iter().map(|store| ("GOESWITH_STORE", store)));
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// A run that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.code, Some(0), "{arguments:?}: {}{}", run.stdout, run.stderr);
        run
    }

    /// The answer of a run with `--json`, which must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.ok(&[arguments, &["--json"]].concat()).json()
    }

    /// The message of a run that must end with an error.
    #[track_caller]
    pub fn error(&self, arguments: &[&str]) -> String {
        let run = self.run(arguments);
        assert_eq!(run.code, Some(2), "{arguments:?}: {}{}", run.stdout, run.stderr);
        run.stderr
    }
}

/// An engine on files with these names and texts.
#[track_caller]
pub fn engine_of(files: &[(&str, &str)]) -> Engine {
    let input = |&(name, text): &(&str, &str)| Input::Bytes {
        name: name.into(),
        bytes: text.as_bytes().to_vec().into(),
    };
    let inputs: Vec<_> = files.iter().map(input).collect();
    Engine::from_files(
        Files::read_with(&inputs, &Default::default(), &Progress::default()).unwrap(),
    )
}

/// What `python3` prints, which must succeed.
#[track_caller]
pub fn python(scratch: &Scratch, arguments: &[&str]) -> String {
    let run = Run::from(scratch.program("python3").args(arguments).output().unwrap());
    assert_eq!(run.code, Some(0), "{}{}", run.stdout, run.stderr);
    run.stdout
}

/// A loopback port that nothing listens on.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

/// The ids of an answer's `items`, in order.
#[track_caller]
pub fn ids(answer: &Value) -> Vec<&str> {
    let items = answer["items"].as_array().unwrap_or_else(|| panic!("no items in {answer}"));
    items.iter().map(|item| item["id"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}
