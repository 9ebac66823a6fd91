<!-- The differences between two tool lists. All text comes from a server, so it is never markup. -->
<script lang="ts">
  import type { ToolComparison } from "../../bindings/ToolComparison";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import { describeComparison } from "./labels";
  import ToolDiffItem from "./ToolDiffItem.svelte";

  const MAX_EXPANDED_TOOL_COUNT = 5;

  const { comparison }: { comparison: ToolComparison } = $props();
  const changedCount = $derived(comparison.tools.filter((tool) => tool.kind === "changed").length);
</script>

<div class="stack">
  <p>{describeComparison(comparison)}</p>
  {#if comparison.tools.length > 0}
    <PaginatedList items={comparison.tools}>
      {#snippet children(tools)}
        <ul class="card" aria-label="Changed tools">
          {#each tools as tool, index (index)}
            <ToolDiffItem {tool} open={tool.kind === "changed" && changedCount <= MAX_EXPANDED_TOOL_COUNT} />
          {/each}
        </ul>
      {/snippet}
    </PaginatedList>
  {/if}
</div>

<style>
  div {
    flex: none;
  }
</style>
