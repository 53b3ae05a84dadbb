//! The programs that a test starts, and waiting for them.

use std::ffi::OsStr;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

pub const WAYLAND_SOCKET: &str = "wayland-test";

#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(30), "never came about: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// With nothing of the surroundings but a home of its own.
pub fn isolated(program: impl AsRef<OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", home).env("XDG_RUNTIME_DIR", home).current_dir(home);
    command
}

pub fn kinora(home: &Path) -> Command {
    isolated(env!("CARGO_BIN_EXE_kinora"), home)
}

/// Starts a Wayland compositor, whose socket is in `home`.
pub fn weston(home: &Path, options: &[&str], display: Option<&str>) -> Option<Process> {
    // A panel would come at some time of its own, and shift the windows.
    let config = home.join("weston.ini");
    std::fs::write(&config, "[core]\nidle-time=0\n[shell]\npanel-position=none\nstartup-animation=none\n")
        .unwrap();
    let mut weston = isolated("weston", home);
    weston.args(options).args(["--socket", WAYLAND_SOCKET, "--config"]).arg(config);
    let weston =
        Process::of_tool(weston.envs(display.map(|display| ("DISPLAY", display))).stdout(Stdio::null()))?;
    eventually("the compositor", || home.join(WAYLAND_SOCKET).exists());
    Some(weston)
}

/// Says that a test is skipped. `scripts/test` installs every tool, so in CI that is a failure.
pub fn missing<T>(tool: impl AsRef<OsStr>) -> Option<T> {
    let notice = format!("{} is not installed", tool.as_ref().display());
    assert!(std::env::var_os("CI").is_none(), "{notice}");
    eprintln!("skipped: {notice}");
    None
}

/// Ends with the test.
pub struct Process(Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    /// `None` where the tool is [`missing`].
    pub fn of_tool(command: &mut Command) -> Option<Self> {
        match command.stderr(Stdio::null()).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => missing(command.get_program()),
            child => Some(Self(child.unwrap())),
        }
    }

    pub fn terminate(&self) {
        kill_process(Pid::from_child(&self.0), Signal::TERM).unwrap();
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        eventually("the program's end", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap()
    }

    #[track_caller]
    pub fn next_line(&mut self) -> String {
        let output = self.0.stdout.as_mut().unwrap();
        rustix::io::ioctl_fionbio(&*output, true).unwrap();
        let (mut line, mut byte) = (Vec::new(), [0]);
        eventually("a line of output", || {
            while byte != *b"\n" && output.read_exact(&mut byte).is_ok() {
                line.extend(byte);
            }
            line.ends_with(b"\n")
        });
        String::from_utf8(line).unwrap().trim_end().into()
    }
}

impl Drop for Process {
    /// Asks first, so that a server removes its socket and stops its own children.
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            self.terminate();
            let has_ended = |_| {
                std::thread::sleep(Duration::from_millis(10));
                !matches!(self.0.try_wait(), Ok(None))
            };
            if !(0..500).any(has_ended) {
                self.0.kill().and_then(|()| self.0.wait()).ok();
            }
        }
    }
}
