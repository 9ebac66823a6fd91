//! Runs the queued calls of a connected session, one at a time.

use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::queue::{CallQueue, QueuedCall, ToolCall};
use super::schema_check::{self, SchemaRole};
use super::{CallError, CallOutcome, CallReport, CallState, ContentItem};
use crate::cursor::LaunchConfig;
use crate::mcp::client::ClientSession;
use crate::mcp::message::{CALL_TOOL, LazyJson};
use crate::mcp::output_redactor::OutputRedactor;
use crate::mcp::{ConnectError, ConnectResult};
use crate::probe::capabilities::ToolHints;
use crate::probe::{CancelHandle, failure};
use crate::{Redacted, Result};

/// The timeout for sending `notifications/cancelled`.
const CANCEL_TIMEOUT: Duration = Duration::from_millis(500);
/// The delay that lets the server read `notifications/cancelled` before it is stopped.
const CANCEL_GRACE_PERIOD: Duration = Duration::from_millis(50);
const MAX_SUGGESTIONS: usize = 5;

/// Returns when `shutdown` is cancelled, or with the error that ended the connection.
pub async fn serve_calls(
    client: &mut ClientSession<'_>,
    mut queue: CallQueue,
    launch: &LaunchConfig,
    redactor: &OutputRedactor,
    shutdown: &CancelHandle,
) -> ConnectResult<()> {
    queue.connected.cancel();
    loop {
        let QueuedCall { call, cancel, reply } = tokio::select! {
            biased;
            () = shutdown.0.cancelled() => return Ok(()),
            Some(queued) = queue.calls.recv() => queued,
            message = client.exchange.receive_message() => {
                let message = message?;
                shutdown.0.run_until_cancelled(client.exchange.handle_message(&message)).await.transpose()?;
                continue;
            }
        };
        let call_timeout = call.timeout;
        let result = tokio::select! {
            biased;
            () = shutdown.0.cancelled() => None,
            () = cancel.0.cancelled() => None,
            result = timeout(call_timeout, run_call(client, call, launch, redactor)) => Some(result),
        };
        let outcome = match result {
            Some(Ok(outcome)) => outcome?,
            interrupted => {
                if let Ok(Ok(())) = timeout(CANCEL_TIMEOUT, client.cancel_pending_request()).await {
                    tokio::time::sleep(CANCEL_GRACE_PERIOD).await;
                }
                Ok(interrupted
                    .map_or_else(CallReport::new_cancelled, |_| CallReport::new_timeout(call_timeout))
                    .into())
            }
        };
        let _ = reply.send(outcome);
    }
}

/// The outer error ends the session; the inner one rejects only `call`.
async fn run_call(
    client: &mut ClientSession<'_>,
    call: ToolCall,
    launch: &LaunchConfig,
    redactor: &OutputRedactor,
) -> ConnectResult<Result<CallOutcome>> {
    client.refresh_stale_tools().await?;
    let (name, definition) = match find_tool(&client.data.tools, &call.tool, redactor) {
        Ok(tool) => tool,
        Err(error) => return Ok(Err(error.into())),
    };
    let mut warnings =
        Vec::from_iter(client.data.tool_list_error.as_ref().map(|it| it.format_message(redactor)));
    match schema_check::list_violations(
        &definition.get("inputSchema"),
        &call.arguments,
        SchemaRole::Input,
        redactor,
    ) {
        Ok(violations) if violations.is_empty() => {}
        Ok(violations) => return Ok(Err(CallError::InvalidArguments { violations }.into())),
        Err(reason) => warnings.push(Redacted::from("The arguments were not checked. ") + reason),
    }
    let hints = ToolHints::from_definition(&definition);
    if !hints.is_read_only && !call.is_confirmed {
        return Ok(Ok(CallOutcome::NeedsConfirmation { destructive: hints.is_destructive }));
    }
    let started = Instant::now();
    let reply = client.call_tool(&name, &call.raw_arguments).await?;
    let duration_ms = started.elapsed().as_millis().try_into().ok();
    let (mut report, error_text) = match reply {
        Ok(result) => {
            let output_schema = definition.get("outputSchema");
            let report =
                CallReport::from_result(&result, &output_schema, client.uses_sdk_revision(), redactor);
            let texts = report.content.iter().filter_map(|item| item.text.as_deref());
            let error_text = (report.state == CallState::ToolError).then(|| Vec::from_iter(texts).join("\n"));
            (report, error_text)
        }
        Err(mut rpc_error) => {
            let error_text = ConnectError::from_rpc_error(CALL_TOOL, &rpc_error).server_output;
            // The message has room only for an excerpt.
            let data = rpc_error.data.take().filter(|data| !data.is_null() && *data != "");
            let error = ConnectError::from_rpc_error(CALL_TOOL, &rpc_error);
            let report = CallReport {
                next: error.format_help(redactor),
                content: Vec::from_iter(data.map(|data| ContentItem::from_error_data(data, redactor))),
                ..CallReport::new(CallState::Failed, error.format_message(redactor))
            };
            (report, Some(error_text))
        }
    };
    if let Some(diagnosis) = error_text.and_then(|text| failure::diagnose_tool_error(&text, launch, redactor))
    {
        report.message = diagnosis.cause + " " + &report.message;
        report.next = diagnosis.remedy;
    }
    Ok(Ok(CallReport { duration_ms, warnings, ..report }.into()))
}

/// Returns the name and definition of the tool. `requested_name` may be redacted, as a report shows it.
fn find_tool(
    tools: &[LazyJson],
    requested_name: &str,
    redactor: &OutputRedactor,
) -> Result<(String, LazyJson), CallError> {
    let mut named: Vec<_> = tools.iter().filter_map(|tool| Some((tool.get_string("name")?, tool))).collect();
    let found = named.iter().find(|(name, _)| name == requested_name).or_else(|| {
        let mut matches =
            named.iter().filter(|(name, _)| redactor.redact_known_secrets(name) == requested_name);
        matches.next().filter(|_| matches.next().is_none())
    });
    if let Some((name, definition)) = found {
        return Ok((name.clone(), LazyJson::clone(definition)));
    }
    let lowercase_name = requested_name.to_lowercase();
    named.sort_by_cached_key(|(name, _)| {
        let name = name.to_lowercase();
        (!name.contains(&lowercase_name), strsim::osa_distance(&name, &lowercase_name))
    });
    let closest_names =
        named.iter().take(MAX_SUGGESTIONS).map(|(name, _)| redactor.redact_excerpt(name)).collect();
    Err(CallError::UnknownTool { name: redactor.redact_excerpt(requested_name), closest_names })
}
