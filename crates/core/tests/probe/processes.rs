//! Process lifecycle tests, with `sh` scripts as servers.

use std::cell::RefCell;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use mcpdesk_core::cursor::{LaunchConfig, StdioLaunch};
use mcpdesk_core::mcp::FailureKind;
use mcpdesk_core::probe::{CancelHandle, ProbeState, probe_servers};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::tempdir;

use crate::support::*;

/// Starts a child that ignores SIGTERM and, on Linux, an orphan in a separate session.
const SPAWN_DESCENDANTS_SCRIPT: &str = if cfg!(target_os = "linux") {
    "(setsid sleep 300 >/dev/null 2>&1 & echo $! >>born); trap '' TERM; sleep 300 & echo $! $$ >>born; mv born pids;"
} else {
    "trap '' TERM; sleep 300 & echo $! $$ >born; mv born pids;"
};

fn create_shell_launch(directory: &Path, script: &str) -> LaunchConfig {
    LaunchConfig::Stdio(StdioLaunch {
        working_directory: directory.into(),
        ..create_stdio_launch("sh", &["-c", script])
    })
}

fn have_descendants_exited(directory: &Path) -> bool {
    fs::read_to_string(directory.join("pids")).unwrap().split_whitespace().all(|pid| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        matches!(state.trim_ascii().first(), None | Some(b'Z'))
    })
}

#[test]
fn times_out_on_unresponsive_server() {
    let report = probe_server_with_timeout(
        Duration::from_millis(200),
        create_target(create_shell_launch(&get_servers_directory(), "sleep 300")),
    );
    assert_failure(&report, FailureKind::Timeout, "initialize within 0.2 s");
}

#[test]
fn reports_stdout_prompt_on_timeout() {
    // Under load the timeout may elapse before the shell prints the prompt.
    let mut reports = [1, 4, 16, 64, 256].into_iter().map(|multiplier| {
        probe_server_with_timeout(
            Duration::from_millis(200) * multiplier,
            create_target(create_shell_launch(&get_servers_directory(), "printf 'Proceed? '; sleep 300")),
        )
    });
    let report = reports.find(|report| report.cause != Some(FailureKind::Timeout)).unwrap();
    assert_failure(&report, FailureKind::StrayOutput, "Proceed?");
}

#[test]
fn detects_exit_when_children_keep_pipes_open() {
    let directory = tempdir().unwrap();
    assert_failure(
        &probe_launch(create_shell_launch(directory.path(), &format!("{SPAWN_DESCENDANTS_SCRIPT} exit 3"))),
        FailureKind::Exited,
        "status 3",
    );
    assert!(have_descendants_exited(directory.path()));
}

#[test]
fn allows_cleanup_before_kill() {
    let directory = tempdir().unwrap();
    // Retry, because under load the shell may not be scheduled within the grace period.
    wait_until(|| {
        probe_launch(create_shell_launch(
            directory.path(),
            "trap 'echo >cleaned; exit' TERM; yes & sleep 300 & wait",
        ));
        directory.path().join("cleaned").exists()
    });
}

#[test]
fn fails_when_server_closes_stdout() {
    assert_failure(
        &probe_launch(create_shell_launch(&get_servers_directory(), "exec >&-; sleep 300")),
        FailureKind::Exited,
        "closed stdout",
    );
}

#[test]
fn cancellation_stops_running_and_queued_probes() {
    let directories: Vec<_> = (0..17).map(|_| tempdir().unwrap()).collect();
    let targets = directories
        .iter()
        .map(|directory| {
            create_target(create_shell_launch(directory.path(), &format!("{SPAWN_DESCENDANTS_SCRIPT} wait")))
        })
        .collect();
    let cancel = CancelHandle::default();
    let reports = std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_until(|| directories[..16].iter().all(|directory| directory.path().join("pids").exists()));
            cancel.cancel();
        });
        probe_servers(targets, &create_options(), &cancel, |_, _| {})
    });
    assert!(reports.iter().all(|report| report.state == ProbeState::Cancelled && !report.ok));
    assert!(directories[..16].iter().all(|directory| have_descendants_exited(directory.path())));
    assert!(!directories[16].path().join("pids").exists());
}

#[test]
fn returns_input_order_and_reports_progress_in_completion_order() {
    let directory = tempdir().unwrap();
    let scripts = ["until [ -e go ]; do sleep 0.01; done; exit 4", "exit 5"];
    let targets = scripts.map(|script| create_target(create_shell_launch(directory.path(), script))).to_vec();
    let finished = RefCell::new(Vec::new());
    let reports = probe_servers(targets, &create_options(), &CancelHandle::default(), |index, _| {
        finished.borrow_mut().push(index);
        fs::write(directory.path().join("go"), "").unwrap();
    });
    assert_eq!(finished.into_inner(), [1, 0]);
    assert_failure(&reports[0], FailureKind::Exited, "status 4");
}

/// Reruns this test in a subprocess, and signals the subprocess during a probe.
#[test]
fn kills_servers_when_parent_is_signalled() {
    if let Some(directory) = std::env::var_os("MCPDESK_TEST_DIRECTORY") {
        let server = create_target(create_shell_launch(
            directory.as_ref(),
            &format!("{SPAWN_DESCENDANTS_SCRIPT} wait"),
        ));
        let reports =
            probe_servers(vec![server], &create_options(), &CancelHandle::from_signals(), |_, _| {});
        return assert_eq!(reports[0].state, ProbeState::Cancelled);
    }
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let directory = tempdir().unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap())
            .arg("kills_servers_when_parent_is_signalled")
            .env("MCPDESK_TEST_DIRECTORY", directory.path())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        wait_until(|| directory.path().join("pids").exists());
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().success(), signal != Signal::KILL);
        wait_until(|| have_descendants_exited(directory.path()));
    }
}

#[test]
fn enforces_output_limits() {
    let probe_script = |script| probe_launch(create_shell_launch(&get_servers_directory(), script));
    assert_failure(&probe_script("yes"), FailureKind::StrayOutput, "limit");
    assert_failure(&probe_script("cat /dev/zero"), FailureKind::Limit, "16 MiB");
    assert_failure(
        &probe_script(r#"yes '{"jsonrpc":"2.0","method":"noise"}'"#),
        FailureKind::Limit,
        "messages",
    );
    let report = probe_script("yes | head -c 20000000 >&2; echo last >&2");
    assert!(report.stderr.len() <= 4096 && report.stderr.ends_with("last"));
}

#[test]
fn reports_cause_of_spawn_failure() {
    let directory = tempdir().unwrap();
    let script = directory.path().join("server");
    // Write from a subprocess: a concurrent fork could inherit an open write descriptor and cause `ETXTBSY`.
    Command::new("sh")
        .args(["-c", "printf '#!/bin/sh\\r\\n' >server"])
        .current_dir(&directory)
        .status()
        .unwrap();
    let run = || {
        probe_launch(LaunchConfig::Stdio(StdioLaunch {
            working_directory: directory.path().into(),
            ..create_stdio_launch("./server", &[])
        }))
    };
    assert_failure(&run(), FailureKind::CannotStart, "permission denied");
    fs::set_permissions(script, fs::Permissions::from_mode(0o700)).unwrap();
    assert!(run().next.contains("CRLF"));
}
