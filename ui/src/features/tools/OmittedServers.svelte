<!-- Names the active servers whose tools are unknown, and offers to test them. -->
<script lang="ts">
  import type { ToolServer } from "../../bindings/ToolServer";
  import Callout from "../../components/Callout.svelte";
  import { probes } from "../../state/probes.svelte";
  import { formatCount } from "../../utils/labels";
  import { formatNames } from "../projects/labels";

  const MAX_NAME_COUNT = 12;
  const reasons = [
    ["not-tested", "Not tested"],
    ["stale", "Changed since the test"],
    ["failed", "Test failed"],
    ["needs-sign-in", "Needs sign-in"],
  ] as const;

  const { servers }: { servers: ToolServer[] } = $props();
  const message = $derived(
    reasons
      .flatMap(([state, label]) => {
        const names = servers.filter((server) => server.state === state).map(({ id }) => id.name);
        return names.length > 0 ? [`${label}: ${formatNames(names, MAX_NAME_COUNT)}.`] : [];
      })
      .join(" "),
  );
  // A test never signs in, so repeating it would not list the tools.
  const testableIds = $derived(
    servers.filter(({ state }) => state !== "listed" && state !== "needs-sign-in").map(({ id }) => id),
  );
  const isBusy = $derived(probes.running || probes.preparing !== null);
</script>

{#if message}
  <Callout variant="hint" {message}>
    {#if testableIds.length > 0}
      <button class="button small" onclick={() => isBusy || probes.start({ servers: testableIds })}>
        {isBusy ? "Testing…" : `Test ${formatCount(testableIds.length, "server")}`}
      </button>
    {/if}
  </Callout>
{/if}
