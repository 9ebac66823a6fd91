//! Maps each request to its handler.

use std::path::PathBuf;

use mcpdesk_core::{ErrorView, Result};

use super::backend::Backend;
use super::error::catch_panic;
use super::event::AppEvent;
use super::host::{PathDialog, PathKind, WindowHost};
use super::request::Request;

impl Backend {
    /// Returns the response to `request` as JSON text. A panic in the handler becomes an error. May block on
    /// the disk, the keychain, a dialog or a server, so it must not run on the main thread.
    pub fn handle_request(&self, request: Request, host: &dyn WindowHost) -> Result<String, ErrorView> {
        catch_panic(|| self.dispatch_request(request, host)).map_err(ErrorView::from)
    }

    #[expect(clippy::unit_arg, reason = "`encode` checks each handler's return type, including `()`")]
    fn dispatch_request(&self, request: Request, host: &dyn WindowHost) -> Result<String> {
        use Request::*;
        // `state` is evaluated lazily, because `OpenLog` and `Quit` must succeed even if `AppState`
        // initialization failed.
        let state = || self.wait_for_state();
        match request {
            GetOverview { response } => response.encode(state()?.get_overview()),
            ListProjects { response } => response.encode(state()?.list_projects()),
            ScanProjects { response } => response.encode(state()?.scan_projects()),
            AddSearchDirectory { response } => {
                let path = self.choose_path(host, PathKind::Directory, "Add a directory to search")?;
                response.encode(path.map_or(Ok(()), |path| state()?.add_search_directory(&path))?)
            }
            RemoveSearchDirectory { directory_id, response } => {
                response.encode(state()?.remove_search_directory(directory_id)?)
            }
            GetServerTable { response } => response.encode(state()?.get_server_table()),
            OpenProject { project_id, response } => response.encode(state()?.open_project(project_id)?),
            OpenAllProjects { response } => response.encode(state()?.open_all_projects()),
            OpenFileProject { file_id, response } => response.encode(state()?.open_file_project(file_id)?),
            ChooseProjectDirectory { response } => {
                let path = self.choose_path(host, PathKind::Directory, "Open a project folder")?;
                response.encode(path.map_or((), |path| self.set_pending_path(path)))
            }
            ChooseCodeWorkspace { response } => {
                let path = self.choose_path(host, PathKind::CodeWorkspace, "Open a workspace")?;
                response.encode(path.map_or((), |path| self.set_pending_path(path)))
            }
            OpenPendingProject { response } => {
                let path = self.take_pending_path();
                response.encode(path.map_or(Ok(()), |path| state()?.open_project_directory(&path))?)
            }
            ReadEnvironment { response } => response.encode(state()?.read_environment()),
            CompareServer { server, response } => response.encode(state()?.compare_server(&server)?),
            ListFindings { response } => response.encode(state()?.list_findings()),
            ListSuppressedFindings { response } => response.encode(state()?.list_suppressed_findings()),
            ListCursorStatuses { response } => response.encode(state()?.list_cursor_statuses()),
            GetSetup { response } => response.encode(state()?.get_setup()),
            DismissSetup { response } => response.encode(state()?.dismiss_setup()?),
            GetStatusDetails { server, response } => response.encode(state()?.get_status_details(&server)?),

            PreviewAction { action, response } => response.encode(state()?.preview_action(action)?),
            PreviewMove { action, choices, response } => {
                response.encode(state()?.preview_move(action, choices)?)
            }
            CommitPreview { preview_id, response } => response.encode(state()?.commit_preview(preview_id)?),
            ListTransferTargets { servers, response } => {
                response.encode(state()?.list_transfer_targets(&servers)?)
            }
            ListHistory { response } => response.encode(state()?.list_history()),
            GetHistoryDiffs { change_id, response } => {
                response.encode(state()?.get_history_diffs(change_id)?)
            }
            ClearHistory { response } => response.encode(state()?.clear_history()?),
            DismissLostServers { file_id, response } => {
                state()?.dismiss_lost_servers(file_id);
                response.encode(())
            }

            ListBindingCandidates { response } => response.encode(state()?.list_binding_candidates()),
            ListSecrets { response } => response.encode(state()?.list_secrets()?),
            RenameSecret { secret, name, response } => {
                response.encode(state()?.rename_secret(&secret, &name)?)
            }
            DismissSecretFlag { secret, response } => response.encode(state()?.dismiss_secret_flag(&secret)?),
            RevealSecret { source, response } => response.encode(state()?.reveal_secret(source)?),
            DescribeSecretFields { subject, response } => {
                response.encode(state()?.describe_secret_fields(subject)?)
            }
            MarkNotSecret { source, response } => response.encode(state()?.mark_not_secret(source)?),

            OpenDraft { target, response } => response.encode(state()?.open_draft(target)?),
            EditDraft { edit, response } => response.encode(state()?.edit_draft(edit)?),
            CloseDraft { response } => response.encode(state()?.close_draft()),
            GetCompletions { response } => response.encode(state()?.get_completions()),
            ChooseEnvFile { response } => {
                let (state, path) = (state()?, self.choose_path(host, PathKind::File, "Choose an env file")?);
                response.encode(path.map(|path| state.format_portable_path(&path)))
            }

            ParseImport { source, response } => response.encode(state()?.parse_import(source)?),
            DiscardImport { import_id, response } => response.encode(state()?.discard_import(import_id)),
            OpenImportDraft { file_id, choice, response } => {
                response.encode(state()?.open_import_draft(file_id, choice)?)
            }
            ListClients { response } => response.encode(state()?.list_clients()),
            ChooseImportFile { response } => {
                let path = self.choose_path(host, PathKind::File, "Choose a file to import")?;
                response.encode(self.register_import_file(path)?)
            }
            RegisterPendingImportFile { response } => {
                response.encode(self.register_import_file(self.take_pending_path())?)
            }
            SearchRegistry { query, cursor, response } => {
                response.encode(state()?.search_registry(&query, cursor.as_deref())?)
            }
            GetRegistryUrl { response } => response.encode(state()?.get_registry_url()?),
            SetRegistryUrl { url, response } => response.encode(state()?.set_registry_url(&url)?),
            ExportServers { servers, response } => response.encode(state()?.export_servers(&servers)?),
            ListOtherClients { response } => response.encode(state()?.list_other_clients()),
            ListPluginServers { response } => response.encode(state()?.list_plugin_servers()),

            PlanProbes { target, response } => response.encode(state()?.plan_probes(target)?),
            RevealProbeCode { plan_id, response } => response.encode(state()?.reveal_probe_code(plan_id)?),
            RunProbes { plan_id, approved, response } => {
                let on_progress = || _ = self.emit_event(AppEvent::ProbeProgressChanged);
                response.encode(state()?.run_probes(plan_id, approved, on_progress)?)
            }
            CheckVersions { server, only_unpinned, response } => {
                response.encode(state()?.check_versions(server, only_unpinned)?)
            }
            PlanUpdateTest { edits, response } => response.encode(state()?.plan_update_test(&edits)?),
            RevealUpdateCode { plan_id, response } => response.encode(state()?.reveal_update_code(plan_id)?),
            RunUpdateTest { plan_id, response } => {
                let on_progress = || _ = self.emit_event(AppEvent::ProbeProgressChanged);
                response.encode(state()?.run_update_test(plan_id, on_progress)?)
            }
            CancelProbes { response } => response.encode(state()?.cancel_probes()),
            GetProbeProgress { response } => response.encode(state()?.get_probe_progress()),
            GetToolTable { response } => response.encode(state()?.get_tool_table()),
            AcceptToolChanges { server, tested_at, response } => {
                response.encode(state()?.accept_tool_changes(&server, tested_at)?)
            }
            CallTool { call, response } => response.encode(state()?.call_tool(&call)?),
            CancelToolCalls { response } => response.encode(state()?.cancel_tool_calls()),
            CloseToolSession { response } => response.encode(state()?.close_tool_session()),
            GetDraftProbe { response } => response.encode(state()?.get_draft_probe()),

            GetSettings { response } => response.encode(state()?.get_settings()),
            SetTheme { theme, response } => {
                let settings = state()?.set_theme(theme)?;
                host.set_theme(theme);
                response.encode(settings)
            }
            SetTestTimeout { seconds, response } => response.encode(state()?.set_test_timeout(&seconds)?),
            InstallCliLink { response } => response.encode(state()?.install_cli_link()?),
            OpenInCursor { file_id, response } => response.encode(state()?.open_in_cursor(file_id)?),
            RevealFile { file_id, response } => response.encode(state()?.reveal_file(file_id)?),

            LogPageError { message, response } => {
                tracing::error!("Uncaught error in the page: {message}");
                response.encode(())
            }
            OpenLog { response } => response.encode(self.open_log(host)?),
            Quit { response } => response.encode(host.quit()),

            #[cfg(debug_assertions)]
            TriggerPanic { message, in_background: false } => panic!("{message}"),
            #[cfg(debug_assertions)]
            TriggerPanic { message, in_background: true } => {
                std::thread::spawn(move || panic!("{message}"));
                Ok("null".into())
            }
        }
    }

    fn choose_path(
        &self,
        host: &dyn WindowHost,
        kind: PathKind,
        title: &'static str,
    ) -> Result<Option<PathBuf>> {
        let initial_directory = self.wait_for_state()?.get_dialog_directory();
        Ok(host.choose_path(PathDialog { kind, title, initial_directory }))
    }

    fn register_import_file(&self, path: Option<PathBuf>) -> Result<Option<usize>> {
        let state = self.wait_for_state()?;
        Ok(path.map(|path| state.register_import_file(&path)))
    }
}
