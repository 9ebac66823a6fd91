//! A server and its descendants on Windows: a job object, which kills them when this process exits.

use std::io;
use std::process::ExitStatus;

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::{ChildStdin, Command};
use tokio::signal::windows::{ctrl_break, ctrl_c};
use tokio::time::timeout;

use super::{GRACE_PERIOD, KILL_TIMEOUT, StdioPipes};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub struct ProcessTree(Box<dyn ChildWrapper>);

impl ProcessTree {
    pub(super) fn spawn(command: Command) -> io::Result<(Self, StdioPipes)> {
        let mut job = CommandWrap::from(command)
            .wrap(CreationFlags(CREATE_NO_WINDOW))
            .wrap(KillOnDrop)
            .wrap(JobObject)
            .spawn()?;
        match (job.stdin().take(), job.stdout().take(), job.stderr().take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => Ok((Self(job), (stdin, stdout, stderr))),
            _ => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }

    /// Waits for the server process only, not for the whole job.
    pub async fn wait(&mut self) -> Option<ExitStatus> {
        self.0.inner_mut().wait().await.ok()
    }

    /// Closes `stdin`, the only graceful shutdown request on Windows, then kills the job.
    pub async fn terminate(mut self, stdin: ChildStdin) {
        drop(stdin);
        let _ = timeout(GRACE_PERIOD, self.wait()).await;
        let _ = self.0.start_kill();
        let _ = timeout(KILL_TIMEOUT, self.0.wait()).await;
    }
}

/// Registers handlers immediately. The future completes on the first Ctrl+C or Ctrl+Break.
pub fn listen_for_termination() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (ctrl_c()?, ctrl_break()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
