//! Running the binary in a folder of its own, and reading what it printed.

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{env, thread};

use libtest_mimic::Trial;
use serde_json::Value;
use tempfile::TempDir;

/// A run that takes this long has hung.
const PATIENCE: Duration = Duration::from_secs(120);

struct Setting {
    binary: PathBuf,
    scratch: PathBuf,
}

static SETTING: OnceLock<Setting> = OnceLock::new();

pub fn set_up(binary: &str, scratch: &str) {
    SETTING.get_or_init(|| Setting { binary: binary.into(), scratch: scratch.into() });
}

/// A folder that outlives the run.
pub fn scratch() -> &'static Path {
    &SETTING.get().unwrap().scratch
}

pub fn binary() -> &'static Path {
    &SETTING.get().unwrap().binary
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A test that fails by panicking, named after its module.
pub fn trial(module: &str, name: &str, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(format!("{}::{name}", module.split_once("::").unwrap().1), move || {
        test();
        Ok(())
    })
}

/// The trials made from a JSON index under `../shared` and its folder, or one that says it is missing.
pub fn shared_trials(index: &str, trials: impl FnOnce(&Value, &Path) -> Vec<Trial>) -> Vec<Trial> {
    let path = repository().join("../shared").join(index);
    let Ok(bytes) = fs::read(&path) else {
        let missing = Trial::test(format!("needs ../shared/{index}"), || Err("the test data is missing".into()));
        return vec![missing.with_ignored_flag(!is_ci())];
    };
    let trials = trials(&serde_json::from_slice(&bytes).unwrap(), path.parent().unwrap());
    assert!(!trials.is_empty(), "{index} lists nothing");
    trials
}

/// There, a test that cannot run fails.
pub fn is_ci() -> bool {
    env::var("CI").is_ok_and(|value| value == "true")
}

/// A temporary working directory.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder that holds `edges.csv`.
    pub fn with_edges(rows: &str) -> Self {
        let folder = Self::new();
        folder.write("edges.csv", rows);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The names of everything in the folder, hidden files included, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The binary, ready to start here with the blank-separated arguments in `line`.
    pub fn command(&self, line: &str) -> Command {
        let (mut command, cache) = (Command::new(binary()), scratch().join("compile-cache"));
        command.args(line.split_whitespace()).current_dir(&self.0).env("GRAPHHOST_CACHE", cache).stdin(Stdio::null());
        command
    }

    /// Runs the binary here with the blank-separated arguments in `line`.
    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }
}

/// Waits for a child, and ends it if it hangs.
pub fn wait(child: &mut Child) -> ExitStatus {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if let Some(status) = child.try_wait().unwrap() {
            return status;
        }
        thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    panic!("graphhost was still running after {PATIENCE:?}");
}

/// Waits until `found` gives something.
#[track_caller]
pub fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "it did not happen within {PATIENCE:?}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// How a run ended.
pub struct Outcome {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
        command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
        let code = wait(&mut command.spawn().unwrap()).code();
        let text = |mut file: File| {
            let mut text = String::new();
            file.rewind().unwrap();
            file.read_to_string(&mut text).unwrap();
            text
        };
        Self { code, stdout: text(stdout), stderr: text(stderr) }
    }

    /// Asserts exit code 0.
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "stderr: {}", self.stderr);
        self
    }

    /// Asserts the exit code, that nothing went to stdout, and that stderr has each of `words`.
    #[track_caller]
    pub fn failed(self, code: i32, words: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "stderr: {}", self.stderr);
        assert_eq!(self.stdout, "");
        self.said(words)
    }

    /// Asserts that stderr has each of `words`.
    #[track_caller]
    pub fn said(self, words: &[&str]) -> Self {
        for word in words {
            assert!(self.stderr.contains(word), "{word:?} is not in: {}", self.stderr);
        }
        self
    }

    /// One column of the CSV on stdout.
    #[track_caller]
    pub fn column(&self, name: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_reader(self.stdout.as_bytes());
        let headings = reader.headers().unwrap();
        let Some(at) = headings.iter().position(|heading| heading == name) else {
            panic!("there is no column {name:?} in {headings:?}");
        };
        reader.records().map(|row| row.unwrap()[at].to_owned()).collect()
    }

    /// One column of the CSV on stdout as numbers, with `None` for an empty field.
    #[track_caller]
    pub fn numbers(&self, name: &str) -> Vec<Option<f64>> {
        self.column(name).iter().map(|field| (!field.is_empty()).then(|| field.parse().unwrap())).collect()
    }
}
