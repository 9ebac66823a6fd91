<script lang="ts">
  import type { DiffLineKind } from "../bindings/DiffLineKind";
  import type { FileDiff } from "../bindings/FileDiff";
  import DiffHunks from "./DiffHunks.svelte";
  import LongText from "./LongText.svelte";
  import PaginatedList from "./PaginatedList.svelte";

  const { diffs }: { diffs: FileDiff[] } = $props();
  const MAX_EXPANDED_FILE_COUNT = 3;
  const isOpen = $state<Record<number, boolean>>({});
  const countLines = ({ hunks }: FileDiff, kind: DiffLineKind) =>
    hunks.flat().filter((line) => line.kind === kind).length;
</script>

{#snippet lines(diff: FileDiff)}
  <DiffHunks hunks={diff.hunks} pageSize={400} getLineNumber={(line) => line.new ?? line.old}>
    {#snippet children({ text })}<LongText {text} />{/snippet}
  </DiffHunks>
{/snippet}

<PaginatedList items={diffs}>
  {#snippet children(visibleDiffs)}
    {#each visibleDiffs as diff, index (index)}
      {#if diffs.length > MAX_EXPANDED_FILE_COUNT}
        <details class="card mono" bind:open={isOpen[index]}>
          <summary class="wrap">
            {diff.path}
            <span class="muted">+{countLines(diff, "added")} −{countLines(diff, "removed")}</span>
          </summary>
          {#if isOpen[index]}{@render lines(diff)}{/if}
        </details>
      {:else}
        <figure class="card mono">
          <figcaption class="wrap">{diff.path}</figcaption>
          {@render lines(diff)}
        </figure>
      {/if}
    {/each}
  {/snippet}
</PaginatedList>

<style>
  figure,
  details {
    flex: none;
    background: var(--page);
  }
  figcaption,
  summary {
    padding: 6px 12px;
    background: var(--panel);
    outline-offset: -2px;
  }
  figcaption,
  [open] > summary {
    border-bottom: 1px solid var(--line);
  }
  summary {
    cursor: pointer;
  }
  details + details {
    margin-top: -6px;
  }
</style>
