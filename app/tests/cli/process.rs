//! A `laglab` that keeps running while a test watches what it says.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use crate::lab::{Lab, Ran};

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Dropping it kills it, with no goodbye.
pub struct Process {
    child: Child,
    stdout: PathBuf,
    lines: Receiver<String>,
    pub said: String,
}

impl Process {
    pub fn start(lab: &Lab, line: &str) -> Self {
        let (heard, stderr) = std::io::pipe().unwrap();
        Self::spawn(lab, lab.command(line), stderr.into(), (heard, b'\n'))
    }

    /// With a terminal for its standard error, so that each redraw of a progress bar is a line.
    #[cfg(unix)]
    pub fn on_terminal(lab: &Lab, line: &str) -> Self {
        use rustix::fs::{Mode, OFlags, open};
        use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

        let heard = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&heard).and_then(|()| unlockpt(&heard)).unwrap();
        let name = ptsname(&heard, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let stderr = open(name, flags, Mode::empty()).unwrap();
        let mut command = lab.command(line);
        command.env("TERM", "xterm");
        Self::spawn(lab, command, stderr.into(), (File::from(heard), b'\r'))
    }

    fn spawn(
        lab: &Lab,
        mut command: Command,
        stderr: Stdio,
        (heard, line_end): (impl Read + Send + 'static, u8),
    ) -> Self {
        let (file, stdout): (File, _) = tempfile::NamedTempFile::new_in(lab.path(""))
            .unwrap()
            .keep()
            .unwrap();
        command.stdin(Stdio::piped()).stdout(file).stderr(stderr);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            (BufReader::new(heard).split(line_end))
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(String::from_utf8_lossy(&it).into_owned()))
        });
        Self {
            child: command.spawn().unwrap(),
            stdout,
            lines,
            said: String::new(),
        }
    }

    /// Starts `laglab serve` with `arguments`, and returns the address that it got.
    pub fn serve(lab: &Lab, arguments: &str) -> (Self, SocketAddr) {
        let mut server = Self::start(lab, &format!("serve {arguments}"));
        let line = server.wait_for("Listening on ");
        let address = line
            .trim_start_matches("Listening on ")
            .trim_end_matches('.');
        (server, address.parse().unwrap())
    }

    /// The next line of its standard error that has `text`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            self.said += &format!("{line}\n");
            if line.contains(text) {
                return line;
            }
        }
        panic!("it never said `{text}`, only:\n{}", self.said);
    }

    pub fn type_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Presses Ctrl-C.
    pub fn interrupt(self) -> Ran {
        let command = format!("kill -INT {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &command])
                .status()
                .unwrap()
                .success()
        );
        self.finish()
    }

    /// Waits for it to end.
    pub fn finish(mut self) -> Ran {
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            self.said += &format!("{line}\n");
        }
        assert_eq!(
            self.lines.try_recv(),
            Err(mpsc::TryRecvError::Disconnected),
            "{}",
            self.said
        );
        Ran {
            status: self.child.wait().unwrap().code(),
            stdout: fs::read_to_string(&self.stdout).unwrap(),
            stderr: std::mem::take(&mut self.said),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Ran {
    /// What a command that must have succeeded printed with `--json`.
    #[track_caller]
    pub fn report(&self) -> Value {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}
