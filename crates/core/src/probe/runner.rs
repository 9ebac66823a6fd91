//! Runs probes concurrently, each from server startup to its final report.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};

use super::call::{self, CallQueue};
use super::cancel::CancelHandle;
use super::oauth_status::OAuthDiagnosis;
use super::report::{ProbeReport, ProbeState};
use super::{capabilities, failure, oauth_status, sibling_endpoints};
use crate::cursor::{LaunchConfig, RemoteLaunch, StdioLaunch};
use crate::diagnosis::Diagnosis;
use crate::mcp::client::{ClientSession, HandshakeMethod, ServerResponses};
use crate::mcp::error::{ConnectCause, ResponseError};
use crate::mcp::exchange::{ClientTransport, MessageExchange};
use crate::mcp::http_transport::RemoteConnection;
use crate::mcp::output_redactor::OutputRedactor;
use crate::mcp::stdio::StdioServer;
use crate::mcp::{ConnectError, ConnectResult, FailureKind, TransportKind};
use crate::secrets::SecretString;
use crate::{Redacted, http};

/// The timeout for the session `DELETE`. The response is unused, so the timeout covers only sending the
/// request.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(10);
/// The concurrency limit. Covers a typical config file in one batch, and bounds resource use for a large one.
const MAX_CONCURRENT_PROBES: usize = 16;

/// Probes `targets` concurrently and returns their reports in input order. Calls `progress` with each index
/// and report on completion. Blocks until all spawned processes have exited.
pub fn probe_servers(
    targets: Vec<ProbeSpec>,
    options: &ProbeOptions,
    cancel: &CancelHandle,
    progress: impl Fn(usize, &ProbeReport),
) -> Vec<ProbeReport> {
    let mut reports: Vec<_> = targets.iter().map(|target| ProbeReport::new_cancelled(&target.name)).collect();
    let options = Arc::new(options.clone());
    let result = http::block_on(async {
        let mut probes = stream::iter(targets.into_iter().enumerate())
            .map(|(index, target)| {
                // Each probe runs in a separate task, so that a server with excessive output cannot starve
                // other probes.
                let probe = tokio::spawn(run_probe(target, options.clone(), cancel.clone(), None));
                async move { (index, probe.await) }
            })
            .buffer_unordered(MAX_CONCURRENT_PROBES);
        while let Some((index, report)) = probes.next().await {
            reports[index] =
                report.unwrap_or_else(|join_error| std::panic::resume_unwind(join_error.into_panic()));
            progress(index, &reports[index]);
        }
        Ok(())
    });
    if let Err(error) = result {
        for (index, report) in reports.iter_mut().enumerate() {
            *report = ProbeReport::from_resolution_error(&report.name, &error);
            progress(index, report);
        }
    }
    reports
}

/// Contains plaintext secrets, so it implements neither `Debug` nor `Serialize`.
#[derive(Clone)]
pub struct ProbeSpec {
    pub name: String,
    pub launch: LaunchConfig,
    /// The values to mask in every string of the report, including tool names.
    pub secrets: Vec<SecretString>,
    /// The project directory, which `roots/list` returns.
    pub root_directory: Option<PathBuf>,
    /// The limit on the time from server startup to the last list response.
    pub timeout: Duration,
}

#[derive(Clone)]
pub struct ProbeOptions {
    /// Cursor's environment. A server receives exactly these variables plus those of its entry.
    pub environment: BTreeMap<String, String>,
}

/// With a `call_queue`, the server stays connected and serves it until `cancel` is cancelled.
pub(super) async fn run_probe(
    target: ProbeSpec,
    options: Arc<ProbeOptions>,
    cancel: CancelHandle,
    call_queue: Option<CallQueue>,
) -> ProbeReport {
    if cancel.is_cancelled() {
        return ProbeReport::new_cancelled(&target.name);
    }
    let mut run = ProbeRun {
        redactor: OutputRedactor::new(&target.secrets),
        report: ProbeReport { name: Redacted::from_name(&target.name), ..ProbeReport::default() },
        name: target.name,
        launch: target.launch.clone(),
        oauth_failure: None,
        diagnosis: None,
        data: ServerResponses::default(),
        started: Instant::now(),
        timeout: target.timeout,
        root_directory: target.root_directory,
        call_queue,
        options,
        cancel,
    };
    let result = match &target.launch {
        LaunchConfig::Stdio(launch) => run.probe_stdio(launch).await,
        LaunchConfig::Remote(launch) => run.probe_remote(launch).await,
    };
    run.build_report(result)
}

struct ProbeRun {
    name: String,
    launch: LaunchConfig,
    options: Arc<ProbeOptions>,
    cancel: CancelHandle,
    started: Instant,
    timeout: Duration,
    root_directory: Option<PathBuf>,
    call_queue: Option<CallQueue>,
    redactor: OutputRedactor,
    data: ServerResponses,
    report: ProbeReport,
    /// The OAuth diagnosis that replaces the message and help of an HTTP 401 error.
    oauth_failure: Option<OAuthDiagnosis>,
    diagnosis: Option<Diagnosis>,
}

impl ProbeRun {
    async fn probe_stdio(&mut self, launch: &StdioLaunch) -> ConnectResult<()> {
        self.report.transport = Some(TransportKind::Stdio);
        let result = self.spawn_and_query_server(launch, HandshakeMethod::Initialize).await;
        // Some servers that implement protocol revision 2026-07-28 exit after rejecting `initialize`.
        let has_exited = result.as_ref().is_err_and(|error| error.get_kind() == FailureKind::Exited);
        if has_exited && self.data.is_initialize_unsupported && self.data.handshake.is_none() {
            return self.spawn_and_query_server(launch, HandshakeMethod::Discover).await;
        }
        result
    }

    async fn spawn_and_query_server(
        &mut self,
        launch: &StdioLaunch,
        handshake_method: HandshakeMethod,
    ) -> ConnectResult<()> {
        let mut server =
            StdioServer::spawn(launch, &self.options.environment, self.redactor.get_context_size())?;
        let result = self.query_server(ClientTransport::Stdio(&mut server), handshake_method).await;
        let stdout = server.get_unexpected_output();
        let (stray, stderr) = server.stop().await;
        self.report.stderr = self.redactor.redact_tail(&stderr);
        self.diagnosis = result.as_ref().err().and_then(|error| {
            let output = failure::redact_process_output(&stdout, &stderr, &self.redactor);
            failure::diagnose_error(error, &self.launch, output, &self.redactor)
        });
        match (result, stray) {
            // A prompt, usage text or an error on stdout usually explains the failure.
            (Err(error), Some(stray))
                if matches!(error.get_kind(), FailureKind::Timeout | FailureKind::Exited) =>
            {
                let cause =
                    ConnectCause::AfterStrayOutput { failure: error.cause, stray_output: stray.cause };
                Err(ConnectError::new(cause, stray.server_output))
            }
            (Ok(()), Some(stray)) => {
                self.data.warnings.push(stray);
                Ok(())
            }
            (result, _) => result,
        }
    }

    async fn probe_remote(&mut self, launch: &RemoteLaunch) -> ConnectResult<()> {
        let (remote, mut inbox) = RemoteConnection::new(launch)?;
        if self.call_queue.is_some() {
            // A tool may request roots or input on that stream, and wait for the response.
            remote.enable_listening();
        }
        let result = self
            .query_server(ClientTransport::Remote(&remote, &mut inbox), HandshakeMethod::Initialize)
            .await;
        self.report.transport = self.data.handshake.is_some().then(|| remote.get_transport());
        let is_awaiting_endpoint = remote.is_awaiting_endpoint_event();
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, remote.close_session()).await;

        let Err(error) = result else { return Ok(()) };
        if is_awaiting_endpoint && error.get_kind() == FailureKind::Timeout {
            return Err(ResponseError::MissingEndpointEvent.into());
        }
        let Some(challenge) = error.get_challenge() else {
            self.diagnosis = self.diagnose_remote_error(launch, &error).await;
            return Err(error);
        };
        let discovery = oauth_status::discover_oauth(
            launch,
            remote.get_url(),
            challenge,
            &self.redactor,
            self.get_remaining_time(),
        );
        let Some((status, warnings)) = self.cancel.0.run_until_cancelled(discovery).await else {
            return Err(error);
        };
        let diagnosis = oauth_status::diagnose_oauth(&status, launch, &self.redactor);
        self.report.oauth = Some(status);
        if !diagnosis.needs_sign_in {
            self.oauth_failure = Some(diagnosis);
            return Err(error);
        }
        self.report.state = ProbeState::NeedsSignIn;
        self.report.warnings =
            warnings.iter().map(|warning| warning.format_with_help(&self.redactor)).collect();
        (self.report.message, self.report.next) = (diagnosis.message, diagnosis.next);
        Ok(())
    }

    async fn diagnose_remote_error(&self, launch: &RemoteLaunch, error: &ConnectError) -> Option<Diagnosis> {
        if self.data.handshake.is_none() && sibling_endpoints::suggests_wrong_path(error) {
            let timeout = self.get_remaining_time().min(sibling_endpoints::SEARCH_TIMEOUT);
            let search = sibling_endpoints::find_sibling_endpoint(launch, &self.redactor);
            let result = self.cancel.0.run_until_cancelled(tokio::time::timeout(timeout, search)).await;
            if let Some(Ok(Some(diagnosis))) = result {
                return Some(diagnosis);
            }
        }
        failure::diagnose_error(error, &self.launch, Redacted::default(), &self.redactor)
    }

    async fn query_server(
        &mut self,
        transport: ClientTransport<'_>,
        handshake_method: HandshakeMethod,
    ) -> ConnectResult<()> {
        let is_stdio = matches!(transport, ClientTransport::Stdio(_));
        let remaining_time = self.get_remaining_time();
        let exchange = MessageExchange::new(transport, self.root_directory.as_deref());
        let mut client = ClientSession::new(exchange, &mut self.data);
        let is_session = self.call_queue.is_some();
        let query = tokio::time::timeout(remaining_time, async {
            match is_session {
                true => client.connect(handshake_method).await.map(drop),
                false => client.query_capabilities(handshake_method).await,
            }
        });
        if let Some(Ok(result)) = self.cancel.0.run_until_cancelled(query).await {
            result?;
            let Some(queue) = self.call_queue.take() else { return Ok(()) };
            let result =
                call::serve_calls(&mut client, queue, &self.launch, &self.redactor, &self.cancel).await;
            // A diagnosis gets the full timeout, and the final report needs no tools.
            self.started = Instant::now();
            self.data.tools.clear();
            return result;
        }
        Err(ConnectCause::ProbeTimeout { method: client.pending_method, timeout: self.timeout, is_stdio }
            .into())
    }

    fn get_remaining_time(&self) -> Duration {
        self.timeout.saturating_sub(self.started.elapsed())
    }

    fn build_report(self, result: ConnectResult<()>) -> ProbeReport {
        let Self { mut report, name, data, redactor, oauth_failure, diagnosis, .. } = self;
        if result.is_err() && self.cancel.is_cancelled() {
            return ProbeReport { stderr: report.stderr, ..ProbeReport::new_cancelled(&name) };
        }
        if let Some(handshake) = &data.handshake {
            report.server_name =
                handshake.server.get_string("name").map(|name| redactor.redact_excerpt(&name));
            report.server_version =
                handshake.server.get_string("version").map(|version| redactor.redact_excerpt(&version));
            report.protocol = Some(redactor.redact_excerpt(&handshake.protocol));
            report.startup_ms =
                handshake.completed_at.duration_since(self.started).as_millis().try_into().ok();
        }
        report.warnings.splice(0..0, data.warnings.iter().map(|warning| warning.format_with_help(&redactor)));
        match result {
            Ok(()) if report.state == ProbeState::NeedsSignIn => report.ok = true,
            Ok(()) => {
                (report.ok, report.state) = (true, ProbeState::Connected);
                capabilities::populate_report(&mut report, &name, &data, &redactor);
            }
            Err(error) => {
                report.cause = Some(error.get_kind());
                (report.message, report.next) = match oauth_failure {
                    Some(diagnosis) => {
                        (redactor.redact_diagnosis(diagnosis.message, &error.server_output), diagnosis.next)
                    }
                    None => (error.format_message(&redactor), error.format_help(&redactor)),
                };
                failure::attach_diagnosis(&mut report, diagnosis, &redactor);
            }
        }
        report
    }
}
