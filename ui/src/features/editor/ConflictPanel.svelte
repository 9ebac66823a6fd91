<script lang="ts">
  import type { FieldConflict } from "../../bindings/FieldConflict";
  import Diff from "../../components/Diff.svelte";
  import SideBySide from "../../components/SideBySide.svelte";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import { refreshWorkspace } from "../../state/reload";
  import { draft } from "../../state/draft.svelte";
  import { toasts } from "../../state/toasts.svelte";

  const { fields }: { fields: FieldConflict[] } = $props();
  const lines = $derived(
    fields
      .filter(({ diff }) => !diff)
      .map(({ field, ours, theirs }) => ({ field, left: ours, right: theirs })),
  );
  const diffs = $derived(
    fields.flatMap(({ diff }) =>
      diff ? [{ ...diff, path: `Differences in ${diff.path}: − in the file now, + yours` }] : [],
    ),
  );

  async function resolveConflict(side: "ours" | "theirs") {
    await draft.applyEdit({ kind: "resolve", side });
    // An attempt to save leaves an error about this conflict, which does not expire.
    if (toasts.current?.failed) toasts.dismiss();
    await refreshWorkspace();
  }
</script>

<div class="conflict stack" role="group" aria-label="Conflict">
  <p class="row" role="alert">
    <StatusIcon variant="warning" />
    <span><strong>The file changed while you were editing.</strong> Choose which version to keep.</span>
  </p>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrollable region must be focusable) -->
  <div class="versions stack" tabindex="0">
    {#if lines.length > 0}<SideBySide left="Yours" right="In the file now" {lines} />{/if}
    <Diff {diffs} />
  </div>
  <div class="row buttons">
    <button class="button" onclick={() => resolveConflict("ours")}>Keep mine</button>
    <button class="button" onclick={() => resolveConflict("theirs")}>Use the file's version</button>
  </div>
</div>

<style>
  .conflict {
    flex: none;
    gap: 10px;
    padding: 12px var(--end, 24px) 12px 24px;
    border-top: 1px solid var(--line);
    background: var(--warning-soft);
  }
  .versions {
    max-height: 28vh;
    overflow-y: auto;
  }
  .buttons {
    justify-content: end;
  }
  strong {
    font-weight: 600;
  }
</style>
