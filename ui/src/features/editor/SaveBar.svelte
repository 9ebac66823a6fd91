<script lang="ts">
  import type { DraftView } from "../../bindings/DraftView";
  import Callout from "../../components/Callout.svelte";
  import InlineCodeText from "../../components/InlineCodeText.svelte";
  import SuggestedActionButton from "../../components/SuggestedActionButton.svelte";
  import { activity, saveDraft } from "../../state/changes.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { refreshWorkspace } from "../../state/reload";
  import { draft } from "../../state/draft.svelte";
  import { formatCount, formatShortcut } from "../../utils/labels";
  import ConflictPanel from "./ConflictPanel.svelte";

  const { view }: { view: DraftView } = $props();
  const isNew = $derived(view.target.kind === "new");
  const approvalEffect = $derived(view.sideEffects.find(({ kind }) => kind === "approval"));
  const messages = $derived(
    view.saveError
      ? [view.saveError.message, view.saveError.help]
      : [
          ...(view.newSecretCount > 0
            ? [`${formatCount(view.newSecretCount, "new secret")} will be kept out of the file.`]
            : []),
          ...view.sideEffects.filter((effect) => effect !== approvalEffect).map(({ message }) => message),
        ],
  );
  const isSaveDisabled = $derived(activity.busy || view.changeCount === 0 || view.saveError !== null);

  async function discardChanges() {
    draft.discardPendingInput();
    await (isNew ? navigation.cancelNewServer() : draft.applyEdit({ kind: "discard" }));
    // The entry may have been removed from the file during editing.
    await refreshWorkspace();
  }
</script>

{#if view.conflicts}
  <ConflictPanel fields={view.conflicts} />
{:else if view.changeCount > 0 || isNew}
  <div class="bar row" role="group" aria-label="Unsaved changes">
    {#if approvalEffect}<div class="approval">
        <Callout variant="warning" message={approvalEffect.message} />
      </div>{/if}
    <p class={["grow wrap", { long: messages.length > 0 }]} title={messages.join(" ")}>
      <strong>
        {activity.busy ? "Working…" : isNew ? "New server" : formatCount(view.changeCount, "unsaved change")}
      </strong>
      {#if messages.length > 0}<span class={view.saveError && !isNew ? "error" : "muted"}>
          · <InlineCodeText text={messages.join(" ")} />
        </span>{/if}
    </p>
    <div class="row">
      {#if view.isFileRepairable}
        <button class="button" onclick={() => navigation.repairFile()}>Repair the file</button>
      {:else}
        <SuggestedActionButton action={view.saveError?.action} />
        <button class="button" disabled={isSaveDisabled} onclick={() => saveDraft({ review: true })}>
          Show diff
        </button>
      {/if}
      <button class="button" onclick={discardChanges}>{isNew ? "Cancel" : "Discard"}</button>
      <button
        class="button primary"
        title="Save ({formatShortcut('S')})"
        disabled={isSaveDisabled}
        onclick={() => saveDraft()}
      >
        Save
      </button>
    </div>
  </div>
{/if}

<style>
  .bar {
    flex: none;
    flex-wrap: wrap;
    justify-content: end;
    row-gap: 6px;
    padding: 9px var(--end, 24px) 9px 24px;
    border-top: 1px solid var(--line);
    background: var(--panel);
  }
  .approval {
    flex-basis: 100%;
  }
  .long {
    flex-basis: 300px;
    max-height: 76px;
    overflow-y: auto;
  }
  span {
    font-size: 12px;
  }
  strong {
    font-weight: 600;
  }
  .error {
    color: var(--error);
  }
</style>
