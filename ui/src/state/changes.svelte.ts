// The sequence for every write: preview, confirm if required, commit, and report the result.
import { sendRequest } from "../api/client";
import { toErrorView } from "../api/errors";
import type { ChangeAction } from "../bindings/ChangeAction";
import type { ChangePreview } from "../bindings/ChangePreview";
import type { Destination } from "../bindings/Destination";
import type { CommitResult } from "../bindings/CommitResult";
import type { ServerId } from "../bindings/ServerId";
import { commitPreview, type ConfirmationRequest } from "./commit";
import { navigation } from "./navigation.svelte";
import { refreshWorkspace } from "./reload";
import { isSameServer } from "../utils/server_id";
import { dialogs } from "./dialogs.svelte";
import { draft } from "./draft.svelte";
import { toasts } from "./toasts.svelte";

export const activity = $state({ busy: false });

type ActionOptions = {
  /** Always displays the diff for confirmation. */
  review?: boolean;
  /** Receives an error instead of the toast, which a modal dialog covers. */
  onerror?: (error: unknown) => unknown;
  /** The current destination of the secret being moved. */
  currentDestination?: Destination;
  /** The latest preview of the action, if the caller has already requested it. */
  preview?: ChangePreview;
};

/** The serialized actions in progress that would fail if they were repeated. */
// eslint-disable-next-line svelte/prefer-svelte-reactivity -- Nothing renders it.
const runningActions = new Set<string>();

/** Previews and commits `action`. Resolves to `true` if it was committed. */
export async function performAction(action: ChangeAction, options: ActionOptions = {}): Promise<boolean> {
  const isRepeatable = !("servers" in action || action.kind === "fix" || action.kind === "revert");
  if (isRepeatable) return runAction(action, options);
  const key = JSON.stringify(action);
  if (runningActions.has(key)) return false;
  runningActions.add(key);
  try {
    if (!("servers" in action)) return await runAction(action, options);
    const servers = await resolveSavedServers(action.servers);
    return servers !== null && (await runAction({ ...action, servers }, options));
  } finally {
    runningActions.delete(key);
  }
}

/**
 * If `servers` includes the one in the editor, prompts to save or discard its draft. Resolves to the current
 * ids, because saving may rename that server, or to `null` if the user cancels.
 */
export async function resolveSavedServers(servers: ServerId[]) {
  const [index, { generation }] = [servers.findIndex((id) => isSameServer(id, navigation.selected)), draft];
  if (index < 0) return servers;
  if (!(await navigation.confirmNavigation())) return null;
  const target = draft.generation === generation ? draft.view?.target : undefined;
  return target?.kind === "server" ? servers.with(index, target.server) : servers;
}

async function runAction(
  action: ChangeAction,
  { review = false, onerror, currentDestination, preview }: ActionOptions,
): Promise<boolean> {
  const [subject, ...others] =
    "servers" in action ? action.servers : "server" in action ? [action.server] : [];
  const targetsSelection = !!subject && others.length === 0 && isSameServer(subject, navigation.selected);
  const { navigationCount } = navigation;
  if (targetsSelection && !(await navigation.confirmNavigation())) return false;
  try {
    const result = await draft.enqueueTask(() => commitOrRequestConfirmation(action, review, preview));
    const outcome =
      "preview" in result
        ? await dialogs.openDialog<CommitResult, ConfirmationRequest>(
            import("../features/changes/ChangeDialog.svelte"),
            { ...result, currentDestination },
          )
        : result;
    if (!outcome) return false;
    const { title, help, changeId } = outcome;
    // Revert by change ID: another window or the CLI may have committed a later change.
    const undo = changeId === null ? undefined : () => performAction({ kind: "revert", changeId });
    toasts.show({ title, help, undo });
    await refreshWorkspace();
    // Follow the server, unless the user navigated during the change.
    if (targetsSelection && outcome.selectedServer && navigation.navigationCount === navigationCount)
      await navigation.showServer(outcome.selectedServer);
    return true;
  } catch (error) {
    if (onerror) onerror(error);
    else toasts.showError(error);
    return false;
  }
}

async function commitOrRequestConfirmation(
  action: ChangeAction,
  review: boolean,
  requestedPreview?: ChangePreview,
): Promise<CommitResult | ConfirmationRequest> {
  activity.busy = true;
  try {
    const preview = requestedPreview ?? (await sendRequest("previewAction", { action }));
    if (review || preview.requiresConfirmation) return { action, preview, failure: preview.error };
    return await commitPreview(preview).catch((error) => {
      // Open the dialog if the user can retry with another destination.
      if (preview.moveRows.length === 0) throw error;
      return { action, preview, failure: toErrorView(error) };
    });
  } finally {
    activity.busy = false;
  }
}

export async function saveDraft({ review = false } = {}) {
  await draft.flushInput();
  return !draft.dirty || performAction({ kind: "saveDraft", keepSecretsInFile: false, to: null }, { review });
}
