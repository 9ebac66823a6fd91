<!-- The outcome of testing several servers. It follows later tests of the same servers. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import type { ServerId } from "../../bindings/ServerId";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { probes } from "../../state/probes.svelte";
  import { formatCount } from "../../utils/labels";
  import { groupItems } from "../../utils/lists";
  import { getServerKey } from "../../utils/server_id";
  import { showServerPart } from "../servers/pane.svelte";

  const { servers, skippedCount }: { servers: ServerId[]; skippedCount: number } = $props();
  const MAX_LINK_COUNT = 3;

  function getOutcome(server: ServerId) {
    const result = probes.getResult(server);
    if (!result || result.stale) return "changed";
    return result.state ?? "running";
  }

  const serversByOutcome = $derived(groupItems(servers, getOutcome));
  const getCount = (outcome: ReturnType<typeof getOutcome>) => serversByOutcome.get(outcome)?.length ?? 0;
  const failures = $derived(serversByOutcome.get("failed") ?? []);
  const counts = $derived(
    (
      [
        [getCount("connected"), "connected"],
        [failures.length, "failed"],
        [getCount("needs-sign-in"), getCount("needs-sign-in") === 1 ? "needs sign-in" : "need sign-in"],
        [getCount("running"), "still running"],
        [getCount("cancelled"), "cancelled"],
        [getCount("changed"), "changed since"],
      ] as const
    )
      .filter(([count]) => count > 0)
      .map((pair) => pair.join(" ")),
  );
  const isComplete = $derived(getCount("connected") === servers.length + skippedCount);
</script>

<section class="row" aria-label="Test summary">
  <StatusIcon variant={failures.length > 0 ? "error" : isComplete ? "good" : "hint"} />
  <div class="row grow results">
    <p role="status">
      Tested {formatCount(servers.length, "server")}{counts.length > 0 ? `: ${counts.join(", ")}` : ""}.
      {#if skippedCount > 0}Skipped {skippedCount} without approval.{/if}
    </p>
    {#if failures.length > MAX_LINK_COUNT}
      <button class="link" onclick={() => navigation.showView("problems")}> Show in Problems </button>
    {:else}
      {#if failures.length > 0}<span class="muted">Failed:</span>{/if}
      {#each failures as server (getServerKey(server))}
        <button
          class="link"
          aria-label="Show why {server.name} failed"
          onclick={() => showServerPart(server, "tools")}
        >
          <bdi class="clip">{server.name}</bdi>
        </button>
      {/each}
    {/if}
  </div>
  {#if failures.length > 0}
    <button class="button small" onclick={() => probes.start({ servers: failures })}>Retest failed</button>
  {/if}
  <button class="icon-button" aria-label="Close the summary" onclick={() => (probes.summary = null)}>
    <X size={14} />
  </button>
</section>

<style>
  section {
    flex: none;
    padding: 4px 10px 4px 18px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  .results {
    flex-wrap: wrap;
    gap: 0 12px;
  }
  .link {
    max-width: 180px;
    font-size: 13px;
  }
</style>
