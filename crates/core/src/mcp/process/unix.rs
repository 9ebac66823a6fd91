//! A server and its descendants on Unix: a process group, led by a watchdog.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};
use tokio::process::{Child, ChildStdin, Command};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{sleep, timeout};

use super::descendants::DescendantTracker;
use super::{GRACE_PERIOD, KILL_TIMEOUT, StdioPipes};

const POLL_INTERVAL: Duration = Duration::from_millis(1);

pub struct ProcessTree {
    server: Child,
    watchdog: Watchdog,
    descendants: DescendantTracker,
}

impl ProcessTree {
    pub(super) fn spawn(mut command: Command) -> io::Result<(Self, StdioPipes)> {
        let descendants = DescendantTracker::attach_to_command(&mut command)?;
        let watchdog = Watchdog::spawn(&descendants)?;
        let mut server = command.process_group(watchdog.get_group_id().as_raw_pid()).spawn()?;
        match (server.stdin.take(), server.stdout.take(), server.stderr.take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => {
                Ok((Self { server, watchdog, descendants }, (stdin, stdout, stderr)))
            }
            _ => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }

    pub async fn wait(&mut self) -> Option<ExitStatus> {
        self.server.wait().await.ok()
    }

    /// Sends SIGTERM to every process, then SIGKILL after `GRACE_PERIOD`.
    pub async fn terminate(mut self, stdin: ChildStdin) {
        let server = get_pid(&self.server);
        let has_descendants =
            self.send_signal(Signal::TERM).into_iter().any(|process| Some(process) != server);
        drop(stdin);
        let exit = timeout(GRACE_PERIOD, async {
            self.wait().await;
            while !self.list_running_processes().is_empty() {
                sleep(POLL_INTERVAL).await;
            }
        })
        .await;
        // A scan lists every process of the system, and two have found no descendant.
        if exit.is_ok() && !has_descendants {
            return;
        }
        let _ = timeout(KILL_TIMEOUT, async {
            // Repeat, because a process may fork between the scan and the signal.
            while !self.send_signal(Signal::KILL).is_empty() {
                let _ = self.server.try_wait();
                sleep(POLL_INTERVAL).await;
            }
            let _ = self.server.kill().await;
        })
        .await;
    }

    /// Returns the processes that were still running.
    fn send_signal(&mut self, signal: Signal) -> Vec<Pid> {
        // Only Linux finds the descendants of an exited process, so its scan can overlap with the server's exit.
        let earlier_scan = (!cfg!(target_os = "linux")).then(|| self.list_running_processes());
        let _ = kill_process_group(self.watchdog.get_group_id(), signal);
        let running = earlier_scan.unwrap_or_else(|| self.list_running_processes());
        // Signal each process only once: many programs skip cleanup on a second signal.
        for &process in
            running.iter().filter(|&&process| getpgid(Some(process)) != Ok(self.watchdog.get_group_id()))
        {
            let _ = kill_process(process, signal);
        }
        running
    }

    fn list_running_processes(&mut self) -> Vec<Pid> {
        self.descendants.list_running_processes(get_pid(&self.server))
    }
}

/// A shell that kills the server's processes on stdin EOF, which occurs whenever this process exits. As the
/// group leader, it also prevents reuse of the process group id.
struct Watchdog(std::process::Child);

impl Watchdog {
    fn spawn(descendants: &DescendantTracker) -> io::Result<Self> {
        std::process::Command::new("/bin/sh")
            .arg("-c")
            .arg(format!(
                "trap '' HUP INT TERM; read -r _; {} kill -s KILL 0",
                descendants.build_kill_script()
            ))
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map(Self)
    }

    fn get_group_id(&self) -> Pid {
        Pid::from_child(&self.0)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = kill_process_group(self.get_group_id(), Signal::KILL);
        let _ = self.0.wait();
    }
}

fn get_pid(child: &Child) -> Option<Pid> {
    Pid::from_raw(child.id()?.try_into().ok()?)
}

/// Registers handlers immediately. The future completes on the first SIGINT or SIGTERM.
pub fn listen_for_termination() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
