//! Runs the binary in a temporary directory, isolated from the network and from the user's environment.

use std::ffi::OsStr;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock_server::{MockServer, build_response};

pub const SORTAL_BINARY: &str = env!("CARGO_BIN_EXE_sortal");
/// The files of a Hugging Face encoder.
pub const ENCODER_FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
/// With one of these set, a request for a loopback address could go to another host.
const PROXY_VARIABLES: [&str; 4] = ["ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"];

pub fn get_repository_root() -> PathBuf {
    concat!(env!("CARGO_MANIFEST_DIR"), "/../..").into()
}

pub fn read_repository_file(path: &str) -> Vec<u8> {
    std::fs::read(get_repository_root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// A temporary directory with the sample files, and a tiny BERT encoder in `tiny/`.
pub struct Workspace {
    directory: TempDir,
    /// Replaces the Hugging Face hub for every command.
    pub hub: MockServer,
}

impl Workspace {
    /// Creates a workspace whose hub responds to every request with status 404.
    pub fn new() -> Self {
        Self::with_hub(MockServer::start(|_| build_response("404 Not Found", "")))
    }

    pub fn with_hub(hub: MockServer) -> Self {
        let workspace = Self { directory: tempfile::tempdir().unwrap(), hub };
        for file_name in ENCODER_FILES {
            let contents = read_repository_file(&format!("tests/fixtures/bert/{file_name}"));
            workspace.write_file(&format!("tiny/{file_name}"), contents);
        }
        for file_name in ["kitchen.jsonl", "labels.jsonl", "instruments.jsonl"] {
            workspace.write_file(file_name, read_repository_file(&format!("samples/{file_name}")));
        }
        workspace
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Creates parent directories as needed.
    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.get_path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn write_json_lines(&self, name: &str, records: impl IntoIterator<Item = Value>) {
        self.write_file(name, records.into_iter().map(|record| format!("{record}\n")).collect::<String>());
    }

    pub fn read_file(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.get_path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn read_text(&self, name: &str) -> String {
        String::from_utf8(self.read_file(name)).unwrap()
    }

    pub fn read_json_lines(&self, name: &str) -> Vec<Value> {
        parse_json_lines(&self.read_text(name))
    }

    /// Writes `known.jsonl`: 25 records, each with a politician and a city, which are types of the base model.
    ///
    /// The context does not indicate a city, so masking or replacing its name changes the prediction.
    pub fn write_known_dataset(&self) {
        let people = ["Zoë Adler", "Ibrahim Kone", "Marta Silva", "Kenji Mori", "Olga Petrova"];
        let cities = ["Lagos", "New York", "Lima", "Oslo", "Hanoi"];
        let build_record = |person: &str, city: &str| {
            let (person_end, city_start) = (12 + person.chars().count(), 24 + person.chars().count());
            json!({
                "text": format!("The senator {person} heard from {city} after the long debate."),
                "spans": [
                    { "start": 12, "end": person_end, "label": "/person/politician" },
                    { "start": city_start, "end": city_start + city.len(), "label": "/location/city" },
                ],
            })
        };
        let records = people.iter().flat_map(|person| cities.map(|city| build_record(person, city)));
        self.write_json_lines("known.jsonl", records);
    }

    /// Builds a command for `program` that uses the mock hub and this workspace's download cache, and inherits no
    /// proxy settings or credentials.
    pub fn build_isolated_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.directory.path())
            .env("HF_ENDPOINT", &self.hub.url)
            .env("SORTAL_CACHE", self.get_path("cache"))
            .env_remove("HF_TOKEN")
            .env_remove("SORTAL_LLM_KEY")
            .env_remove("CLICOLOR_FORCE");
        for variable in PROXY_VARIABLES {
            command.env_remove(variable).env_remove(variable.to_lowercase());
        }
        command
    }

    pub fn build_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.build_isolated_command(SORTAL_BINARY);
        command.args(arguments);
        command
    }

    /// Builds a `sortal` command from arguments that are separated by spaces.
    pub fn parse_command(&self, command_line: &str) -> Command {
        self.build_command(&command_line.split_whitespace().collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn run_expecting_success(&self, command_line: &str) -> CommandOutput {
        run_command(self.parse_command(command_line), b"").assert_success()
    }

    /// Appends `--json` and parses stdout.
    #[track_caller]
    pub fn run_with_json_output(&self, command_line: &str) -> Vec<Value> {
        self.run_expecting_success(&format!("{command_line} --json")).parse_json_lines()
    }

    /// Asserts that the command exits with code 1 and that stderr contains `expected_message`.
    #[track_caller]
    pub fn assert_error(&self, command_line: &str, expected_message: &str) {
        let output = run_command(self.parse_command(command_line), b"").assert_failure();
        assert_contains(&output.stderr, expected_message);
    }

    /// Returns the entities that `sortal type` finds in `text`.
    #[track_caller]
    pub fn type_text(&self, text: &str, flags: &str) -> Vec<Value> {
        let mut command = self.parse_command(&format!("type --json {flags}"));
        command.arg(text);
        let records = run_command(command, b"").assert_success().parse_json_lines();
        records[0]["entities"].as_array().unwrap().clone()
    }
}

#[derive(Debug)]
pub struct CommandOutput {
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    #[track_caller]
    pub fn assert_success(self) -> Self {
        assert_eq!(self.exit_code, Some(0), "{}", self.stderr);
        self
    }

    /// Requires exit code 1, which excludes a panic and a usage error.
    #[track_caller]
    pub fn assert_failure(self) -> Self {
        assert_eq!(self.exit_code, Some(1), "{}", self.stderr);
        self
    }

    pub fn parse_json_lines(&self) -> Vec<Value> {
        parse_json_lines(&self.stdout)
    }
}

pub fn run_command(mut command: Command, stdin: &[u8]) -> CommandOutput {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut child_stdin = child.stdin.take().unwrap();
    let Output { status, stdout, stderr } = std::thread::scope(|scope| {
        // Writing on another thread avoids a deadlock on full pipes. It fails if the child exits without reading.
        scope.spawn(move || child_stdin.write_all(stdin));
        child.wait_with_output().unwrap()
    });
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    CommandOutput { exit_code: status.code(), stdout, stderr }
}

#[track_caller]
pub fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

#[track_caller]
pub fn assert_contains_all(text: &str, expected_substrings: &[&str]) {
    for expected in expected_substrings {
        assert_contains(text, expected);
    }
}

fn parse_json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
