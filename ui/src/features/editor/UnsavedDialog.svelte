<script lang="ts">
  import Callout from "../../components/Callout.svelte";
  import ErrorCallout from "../../components/ErrorCallout.svelte";
  import { saveDraft } from "../../state/changes.svelte";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import { draft } from "../../state/draft.svelte";
  import { formatCount } from "../../utils/labels";
  import Dialog from "../../components/dialogs/Dialog.svelte";

  const { closeDialog }: DialogProps<boolean> = $props();
  const view = draft.view;
  const subject = view?.target.kind === "file" ? view.location : view?.name || "the new server";
  /** At least 1, because `view.changeCount` excludes input that the backend failed to apply. */
  const changeCount = view?.changeCount || 1;
  let busy = $state(false);

  async function saveChanges() {
    busy = true;
    let isSaved = false;
    try {
      isSaved = await saveDraft();
    } finally {
      // A busy dialog cannot be dismissed, so close the dialog even if the operation fails.
      closeDialog(isSaved);
    }
  }

  async function discardChanges() {
    draft.discardPendingInput();
    await draft.applyEdit({ kind: "discard" });
    closeDialog(true);
  }
</script>

<Dialog
  title="Save your changes to {subject}?"
  {busy}
  oncancel={() => closeDialog(null)}
  onsubmit={saveChanges}
>
  <p class="muted">You have {formatCount(changeCount, "unsaved change")}.</p>
  {#if view?.saveError}
    <ErrorCallout
      error={view.isFileRepairable ? { ...view.saveError, action: { kind: "repairFile" } } : view.saveError}
    />
  {:else}
    {#each view?.sideEffects ?? [] as { message, action } (message)}<Callout
        variant="hint"
        {message}
        {action}
      />{/each}
  {/if}
  {#snippet buttons()}
    <button type="button" class="button" disabled={busy} onclick={discardChanges}>Discard</button>
    <span class="grow"></span>
    <button
      type="button"
      class="button"
      data-first={view?.saveError ? "" : undefined}
      disabled={busy}
      onclick={() => closeDialog(null)}
    >
      Keep editing
    </button>
    <button type="submit" class="button primary" disabled={busy || !!view?.saveError}>Save</button>
  {/snippet}
</Dialog>
