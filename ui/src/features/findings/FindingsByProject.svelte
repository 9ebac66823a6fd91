<script lang="ts">
  import type { FindingView } from "../../bindings/FindingView";
  import IncrementalList from "../../components/IncrementalList.svelte";
  import { projects } from "../../state/projects.svelte";
  import { groupItems } from "../../utils/lists";
  import { formatCount, severities } from "../../utils/labels";
  import FindingList from "./FindingList.svelte";
  import { groupFindings, type FindingGroup } from "./grouping";

  /** `findings` is sorted by descending severity, so the projects with errors come first. */
  const { findings }: { findings: FindingView[] } = $props();
  const isInSeveralFiles = (group: FindingGroup) => group.some(({ fileId }) => fileId !== group[0].fileId);
  const groupsBySpread = $derived(groupItems(groupFindings(findings), isInSeveralFiles));
  const sharedGroups = $derived(groupsBySpread.get(true) ?? []);
  const groupsByFile = $derived(groupItems(groupsBySpread.get(false) ?? [], ([{ fileId }]) => fileId));
  const projectsByFile = $derived(new Map(projects.selectedRows.map((row) => [row.fileId, row])));

  const formatSeverityCounts = (group: FindingView[]) =>
    severities
      .map((severity) => ({ severity, count: group.filter((it) => it.severity === severity).length }))
      .filter(({ count }) => count > 0)
      .map(({ severity, count }) => formatCount(count, severity))
      .join(", ");
</script>

{#if sharedGroups.length > 0}
  <h2 class="row">
    <span class="grow">In several projects</span>
    <span class="detail">{formatSeverityCounts(sharedGroups.flat())}</span>
  </h2>
  <FindingList groups={sharedGroups} />
{/if}
<IncrementalList items={[...groupsByFile]} batchSize={6}>
  {#snippet children(renderedFiles)}
    {#each renderedFiles as [fileId, groups] (fileId)}
      {const project = $derived(projectsByFile.get(fileId))}
      <h2 class="row">
        <bdi class="clip">{project?.name ?? "Global file"}</bdi>
        <span class="grow clip detail">{project?.path ?? groups[0]?.[0].path}</span>
        <span class="detail">{formatSeverityCounts(groups.flat())}</span>
      </h2>
      <FindingList {groups} />
    {/each}
  {/snippet}
</IncrementalList>

<style>
  h2 {
    margin: 4px 0 -4px;
  }
  .detail {
    font-weight: 400;
  }
</style>
