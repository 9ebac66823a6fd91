<!-- The estimated context of all tools, which opens their table. -->
<script lang="ts">
  import { navigation } from "../../state/navigation.svelte";
  import { probes } from "../../state/probes.svelte";
  import { describeOmissions, formatTokenCount } from "../probe/labels";

  const totals = $derived(probes.status?.totals);
</script>

<button
  class="link"
  title="Show all tools. {totals ? describeOmissions(totals) : ''}"
  onclick={() => navigation.showView("tools")}
>
  {#if totals?.connectedCount}
    {formatTokenCount(totals.estimatedTokens)}
    {#if totals.connectedCount < totals.activeCount}for {totals.connectedCount} of {totals.activeCount}{/if}
  {:else}
    All tools
  {/if}
</button>

<style>
  button {
    margin-block: -4px;
  }
</style>
