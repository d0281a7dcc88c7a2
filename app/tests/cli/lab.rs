//! Runs `laglab` in an empty folder, with no display.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Lab(TempDir);

/// How a command ended.
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A file of the project's own.
pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Lab {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The program with `line` as its arguments, split at spaces.
    pub fn command(&self, line: &str) -> Command {
        // `.ci/wine` names another build.
        let program = std::env::var_os("LAGLAB_PROGRAM");
        let mut command = Command::new(program.unwrap_or(env!("CARGO_BIN_EXE_laglab").into()));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command.env("LAGLAB_DATA_DIR", self.path("data"));
        for variable in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
            command.env_remove(variable);
        }
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        Ran {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(0), "laglab {line}: {}", ran.stderr);
        ran.stdout
    }

    /// The same with `--json`.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// Asserts that a command prints no result, exits with status 2, and says `expected`.
    #[track_caller]
    pub fn refuses(&self, line: &str, expected: &str) {
        let Ran {
            status,
            stdout,
            stderr,
        } = self.run(line);
        assert_eq!(
            (status, stdout.as_str()),
            (Some(2), ""),
            "laglab {line}: {stderr}"
        );
        assert!(stderr.contains(expected), "laglab {line}: {stderr}");
    }
}
