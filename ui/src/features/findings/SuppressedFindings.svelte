<!-- The findings that a project's policy ignores. A cloned policy must not hide them from its reader. -->
<script lang="ts">
  import type { FindingView } from "../../bindings/FindingView";
  import { formatCount } from "../../utils/labels";
  import FindingList from "./FindingList.svelte";
  import { groupFindings } from "./grouping";
  import FindingsByProject from "./FindingsByProject.svelte";

  const { findings, isByProject }: { findings: FindingView[]; isByProject: boolean } = $props();
</script>

{#if findings.length > 0}
  <h2>{formatCount(findings.length, "problem")} ignored by a policy</h2>
  <p class="detail">
    The project's <code>.cursor/mcpdesk.json</code> ignores these. Read them if you do not know its authors.
  </p>
  {#if isByProject}
    <FindingsByProject {findings} />
  {:else}
    <FindingList groups={groupFindings(findings)} />
  {/if}
{/if}
