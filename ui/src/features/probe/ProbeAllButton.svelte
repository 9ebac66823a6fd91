<!-- A single button starts and cancels the probes, so that focus is preserved. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { Overview } from "../../bindings/Overview";
  import { navigation } from "../../state/navigation.svelte";
  import { draft } from "../../state/draft.svelte";
  import { probes } from "../../state/probes.svelte";
  import { runAfterPaint } from "../../utils/frames";
  import Spinner from "./Spinner.svelte";

  const { overview }: { overview: Overview } = $props();
  const busy = $derived(probes.running || probes.preparing !== null);
  const { finishedCount, startedCount } = $derived(probes.status ?? { finishedCount: 0, startedCount: 0 });

  // A file change may have made a result stale. Stored results are first read after the paint, and after the
  // login shell has answered, because its variables decide which of them are current.
  $effect(() => {
    const isEnvironmentKnown = overview.environment.state !== "reading";
    if (untrack(() => probes.status)) void probes.refresh();
    else if (isEnvironmentKnown) return runAfterPaint(probes.refresh);
  });

  async function handleClick({ detail: clickCount }: MouseEvent) {
    // Ignore the second click of a double click, which would cancel the probes that the first click started.
    if (clickCount > 1) return;
    await (busy ? probes.cancel() : probes.start("all", () => draft.dirty || navigation.showView("servers")));
  }
</script>

<!-- The command line may have stored results in the meantime. -->
<svelte:window onfocus={() => probes.status && probes.refresh()} />

<span class="unseen" role="status">
  {startedCount > 0 ? `Tested ${finishedCount} of ${startedCount}` : ""}
</span>
{#if busy || overview.allProjects || overview.rows.some((row) => row.state === "active")}
  <button
    class="button"
    title={busy ? "Cancel all tests" : "Test the saved version of every server that is on"}
    onclick={handleClick}
  >
    {#if busy}
      <Spinner />Cancel
      {#if probes.running && startedCount > 1}<span class="muted">{finishedCount}/{startedCount}</span>{/if}
    {:else}
      Test all
    {/if}
  </button>
{/if}

<style>
  .muted {
    font-variant-numeric: tabular-nums;
  }
</style>
