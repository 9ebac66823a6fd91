<script lang="ts">
  import type { DraftFinding } from "../../bindings/DraftFinding";
  import Callout from "../../components/Callout.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import { draft } from "../../state/draft.svelte";
  import { ignoreRepeatedClick } from "../../components/click";
  import { applyFix, formatFixLabel } from "./fixes";

  type Props = { findings: DraftFinding[]; onlocate?: (finding: DraftFinding) => void };
  const { findings, onlocate }: Props = $props();
</script>

<!-- Every field has this component, and most have no finding. -->
{#if findings.length > 0}
  <PaginatedList items={findings} size={20}>
    {#snippet children(visibleFindings)}
      {#each visibleFindings as finding, index (index)}
        <Callout variant={finding.severity} message={finding.message} action={finding.action}>
          {#if onlocate}
            <button class="link" onclick={() => onlocate(finding)}>
              Line {draft.text.slice(0, finding.from).split("\n").length}
            </button>
          {:else if finding.fix?.kind === "moveSecret"}
            <button
              class="link"
              onclick={() => draft.applyEdit({ kind: "mark", pointer: finding.pointer, secret: false })}
            >
              Not a secret
            </button>
          {/if}
          {#if finding.fix}
            <button class="button small" onclick={ignoreRepeatedClick(() => applyFix(finding))}>
              {formatFixLabel(finding.fix)}
            </button>
          {/if}
        </Callout>
      {/each}
    {/snippet}
  </PaginatedList>
{/if}
