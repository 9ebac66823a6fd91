<!-- What a server runs, on one line. The text before `distinctiveOffset` is cut off first. -->
<script lang="ts">
  const { summary, distinctiveOffset }: { summary: string; distinctiveOffset: number } = $props();
  // The scheme would take a third of a narrow row.
  const start = $derived(/^https?:\/\//.exec(summary)?.[0].length ?? 0);
</script>

<code class="muted" title={summary}>
  {#if distinctiveOffset > start}
    <span class="clip prefix">{summary.slice(start, distinctiveOffset)}</span><span class="clip">
      {summary.slice(distinctiveOffset)}
    </span>
  {:else}
    <span class="clip">{summary.slice(start) || "Nothing to run"}</span>
  {/if}
</code>

<style>
  code {
    display: flex;
    min-width: 0;
    width: 100%;
    font-size: 11px;
  }
  .prefix {
    white-space: pre;
  }
  .prefix + span {
    flex: none;
    max-width: calc(100% - 2ch);
    white-space: pre;
  }
</style>
