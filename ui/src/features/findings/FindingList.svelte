<script lang="ts">
  import IncrementalList from "../../components/IncrementalList.svelte";
  import FindingItem from "./FindingItem.svelte";
  import { getGroupKey, type FindingGroup } from "./grouping";
  import RepeatedFinding from "./RepeatedFinding.svelte";

  const { groups }: { groups: FindingGroup[] } = $props();
</script>

<ul class="card">
  <IncrementalList items={groups} batchSize={5}>
    {#snippet children(renderedGroups)}
      {#each renderedGroups as group (getGroupKey(group[0]))}
        {#if group.length > 1}<RepeatedFinding findings={group} />{:else}<FindingItem
            finding={group[0]}
          />{/if}
      {/each}
    {/snippet}
  </IncrementalList>
</ul>
