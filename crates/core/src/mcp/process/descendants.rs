//! Finds a server's descendant processes, including those outside its process group.

use std::io;

use rustix::process::Pid;
use tokio::process::Command;

/// A random marker stored in the `RLIMIT_LOCKS` soft limit. Linux has ignored that limit since 2.4.25, but it
/// is inherited across fork, exec and setsid. It therefore identifies every descendant, including orphans,
/// without adding a variable to the server's environment.
#[cfg(target_os = "linux")]
pub struct DescendantTracker(libc::rlim_t);

#[cfg(target_os = "linux")]
impl DescendantTracker {
    pub fn attach_to_command(command: &mut Command) -> io::Result<Self> {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

        let random = getrandom::u64().map_err(|cause| io::Error::other(cause.to_string()))?;
        // A large value that never equals `RLIM_INFINITY`.
        let marker = (random as libc::rlim_t >> 2) | (1 << (libc::rlim_t::BITS - 2));
        let limit = Rlimit { current: Some(marker as _), ..getrlimit(Resource::Locks) };
        // SAFETY: the closure makes one system call, and neither allocates nor locks.
        unsafe {
            command.pre_exec(move || {
                // Fails if the hard limit is lower; only the process group is tracked then.
                let _ = setrlimit(Resource::Locks, limit);
                Ok(())
            });
        }
        Ok(Self(marker))
    }

    pub fn list_running_processes(&mut self, _server: Option<Pid>) -> Vec<Pid> {
        let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        processes
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .filter(|&process| self.has_marker(process) && !has_exited(process))
            .filter_map(Pid::from_raw)
            .collect()
    }

    /// Returns shell commands that kill the descendants.
    pub fn build_kill_script(&self) -> String {
        format!(
            "for p in $(grep -ls '^Max file locks  *{} ' /proc/[0-9]*/limits); do p=${{p%/*}}; kill -s KILL ${{p##*/}}; done;",
            self.0
        )
    }

    fn has_marker(&self, process: libc::pid_t) -> bool {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: with a null new limit the call only writes to `limit`, which is valid.
        let return_code = unsafe { libc::prlimit(process, libc::RLIMIT_LOCKS, std::ptr::null(), &mut limit) };
        return_code == 0 && limit.rlim_cur == self.0
    }
}

/// A zombie counts as exited, because its parent may never reap it.
#[cfg(target_os = "linux")]
fn has_exited(process: libc::pid_t) -> bool {
    let Ok(stat) = std::fs::read(format!("/proc/{process}/stat")) else { return true };
    let after_name = stat.rsplit(|&byte| byte == b')').next().unwrap_or_default();
    matches!(after_name.trim_ascii_start().first(), Some(b'Z' | b'X'))
}

/// The descendant processes found by previous scans. A scan misses a process that has already left the
/// process group and been orphaned.
#[cfg(target_os = "macos")]
pub struct DescendantTracker(Vec<Pid>);

#[cfg(target_os = "macos")]
impl DescendantTracker {
    pub fn attach_to_command(_command: &mut Command) -> io::Result<Self> {
        Ok(Self(Vec::new()))
    }

    pub fn list_running_processes(&mut self, server: Option<Pid>) -> Vec<Pid> {
        let mut unvisited: Vec<_> = self.0.drain(..).chain(server).collect();
        while let Some(process) = unvisited.pop() {
            if self.0.contains(&process) || rustix::process::test_kill_process(process).is_err() {
                continue;
            }
            self.0.push(process);
            let mut children: [libc::pid_t; 1024] = [0; 1024];
            // SAFETY: the buffer is valid for the size given, in bytes.
            unsafe {
                libc::proc_listchildpids(
                    process.as_raw_pid(),
                    children.as_mut_ptr().cast(),
                    size_of_val(&children) as _,
                )
            };
            unvisited.extend(children.into_iter().filter_map(Pid::from_raw));
        }
        self.0.clone()
    }

    /// Returns an empty script: on macOS a shell cannot identify processes that left the group.
    pub fn build_kill_script(&self) -> String {
        String::new()
    }
}
