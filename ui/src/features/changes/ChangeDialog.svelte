<!-- Previews a change before it is committed: its side effects, options and diff. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { sendRequest } from "../../api/client";
  import { toErrorView } from "../../api/errors";
  import type { ChangeAction } from "../../bindings/ChangeAction";
  import type { SideEffect } from "../../bindings/SideEffect";
  import type { MoveChoice } from "../../bindings/MoveChoice";
  import type { CommitResult } from "../../bindings/CommitResult";
  import Callout from "../../components/Callout.svelte";
  import Diff from "../../components/Diff.svelte";
  import { commitPreview, type ConfirmationRequest } from "../../state/commit";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import { draft } from "../../state/draft.svelte";
  import Dialog from "../../components/dialogs/Dialog.svelte";
  import DialogError from "../../components/dialogs/DialogError.svelte";
  import MoveTable from "./MoveTable.svelte";

  const { closeDialog, ...request }: ConfirmationRequest & DialogProps<CommitResult> = $props();
  const initial = untrack(() => ({ ...request }));
  const TYPING_DELAY_MS = 200;

  const submitLabels: Record<ChangeAction["kind"], string> = {
    remove: "Remove",
    duplicate: "Duplicate",
    copy: "Copy",
    move: "Move",
    transfer: initial.action.kind === "transfer" && initial.action.removesSource ? "Move" : "Copy",
    promote: "Promote",
    setEnabled: "Switch",
    setVersions: initial.action.kind === "setVersions" && initial.action.action === "pin" ? "Pin" : "Update",
    undo: "Undo",
    revert: "Undo",
    restore: "Restore",
    restoreLostServers: "Restore",
    fix: "Apply fix",
    fixRule: "Apply fixes",
    fixAllSafe: "Apply fixes",
    repairProfile: "Apply fix",
    moveSecrets: "Move",
    moveStoredSecret: "Move",
    restoreSecret: "Put back",
    replaceSecret: "Replace",
    rotateSecret: "Rotate",
    forgetSecret: "Forget",
    provideVariable: "Store",
    renameVariable: "Rename",
    confirmVariable: "Confirm",
    overrideVariable: "Store",
    changeSecretSource: "Apply",
    repairSecrets: "Repair",
    uninstall: "Put everything back",
    import: "Import",
    saveDraft: "Save",
    saveSetup: "Save",
    moveDraftSecret: "Move",
  };
  const warningKinds: SideEffect["kind"][] = [
    "signIn",
    "rotate",
    "plaintext",
    "remainingCopy",
    "externalSymlink",
    "globalUnshadowed",
    "restart",
    "approval",
  ];
  const isWarning = ({ kind }: SideEffect) => warningKinds.includes(kind);
  const canDisableBoth =
    initial.action.kind === "setEnabled" &&
    initial.preview.sideEffects.some(({ kind }) => kind === "globalUnshadowed");

  let action = $state.raw(initial.action);
  let preview = $state.raw(initial.preview);
  let failure = $state.raw(initial.failure);
  let busy = $state(false);
  let failureCount = $state(0);
  let latestRequestId = 0;
  let typingTimer: ReturnType<typeof setTimeout> | undefined;
  let choices = $state.raw<MoveChoice[]>([]);
  /** Whether `preview` was computed for `action` and `choices`. Only then can it be confirmed. */
  let isCurrent = $state(true);
  /** Whether the last request failed, so that `preview` describes other choices. */
  let isOutdated = $state(false);

  const isShownInRow = $derived(failure === preview.error && preview.moveRows.some(({ error }) => error));
  const submitLabel = $derived(
    action.kind === "setEnabled" ? `Switch ${action.enabled ? "on" : "off"}` : submitLabels[action.kind],
  );

  async function previewAction(next: ChangeAction) {
    const requestId = ++latestRequestId;
    [action, isCurrent] = [next, false];
    try {
      const nextPreview = await draft.enqueueTask(() =>
        sendRequest("previewMove", { action: next, choices }),
      );
      if (requestId !== latestRequestId) return;
      [preview, failure, isCurrent, isOutdated] = [nextPreview, nextPreview.error, true, false];
    } catch (error) {
      if (requestId === latestRequestId) [failure, isOutdated] = [toErrorView(error), true];
    }
  }

  function updateChoices(changed: MoveChoice[], { isTyped }: { isTyped: boolean }) {
    choices = [...new Map([...choices, ...changed].map((choice) => [choice.row, choice])).values()];
    isCurrent = false;
    latestRequestId++;
    clearTimeout(typingTimer);
    typingTimer = setTimeout(() => previewAction(action), isTyped ? TYPING_DELAY_MS : 0);
  }

  // A late preview would replace the one of the next action.
  $effect(() => () => clearTimeout(typingTimer));

  async function confirmChange() {
    busy = true;
    try {
      closeDialog(await draft.enqueueTask(() => commitPreview(preview)));
    } catch (error) {
      // The files may have changed since the preview, so recompute it before a retry.
      await previewAction(action);
      failure = toErrorView(error);
      busy = false;
      failureCount++;
    }
  }
</script>

<Dialog
  title={preview.title}
  wide
  {busy}
  step={failureCount}
  oncancel={() => closeDialog(null)}
  onsubmit={confirmChange}
>
  {#if preview.moveRows.length > 0}
    <MoveTable
      rows={preview.moveRows}
      {choices}
      disabled={busy}
      currentDestination={initial.currentDestination}
      onchange={updateChoices}
    />
  {/if}
  {#if failure && !isShownInRow}<DialogError {failure} />{/if}
  {#if !isOutdated}
    {#each preview.sideEffects.toSorted((left, right) => +isWarning(right) - +isWarning(left)) as sideEffect (sideEffect)}
      <Callout
        variant={isWarning(sideEffect) ? "warning" : "hint"}
        message={sideEffect.message}
        action={sideEffect.action}
      />
    {/each}
    <Diff diffs={preview.diffs} />
  {/if}
  {#snippet buttons()}
    {#if canDisableBoth && action.kind === "setEnabled"}
      <label class="row grow">
        <input
          type="checkbox"
          checked={action.bothScopes}
          onchange={() =>
            action.kind === "setEnabled" && previewAction({ ...action, bothScopes: !action.bothScopes })}
        />
        Switch off both
      </label>
    {/if}
    {#if initial.preview.moveRows.length > 0 && "keepSecretsInFile" in action}
      <label class="row grow">
        <input
          type="checkbox"
          checked={action.keepSecretsInFile}
          disabled={busy}
          onchange={({ currentTarget }) =>
            "keepSecretsInFile" in action &&
            previewAction({ ...action, keepSecretsInFile: currentTarget.checked })}
        />
        Keep it in the file, in plain text
      </label>
    {/if}
    {#if busy}<span class="muted" role="status">Working…</span>{/if}
    <button type="button" class="button" disabled={busy} onclick={() => closeDialog(null)}>Cancel</button>
    <button type="submit" class="button primary" disabled={busy || !isCurrent || !!preview.error}>
      {submitLabel}
    </button>
  {/snippet}
</Dialog>
