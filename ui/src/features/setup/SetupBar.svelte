<!-- Leads to the checklist if the project was not ready when it was opened. A later edit never shows it. -->
<script lang="ts">
  import { onDestroy } from "svelte";
  import { sendRequest } from "../../api/client";
  import type { Checklist } from "../../bindings/Checklist";
  import Callout from "../../components/Callout.svelte";
  import { cursorStatuses } from "../../state/cursor_statuses.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { coalesceTask, createQueue } from "../../state/queue";
  import { workspace } from "../../state/workspace.svelte";
  import { answers } from "./answers.svelte";
  import { formatOpenItems } from "./labels";

  let checklist = $state.raw<Checklist | null>(null);
  let isClosed = $state(false);

  const refreshChecklist = coalesceTask(createQueue(), async () => {
    const view = await sendRequest("getSetup");
    checklist = view.checklist;
    isClosed ||= !view.hasUndismissedItems;
  });

  $effect(() => {
    if (isClosed || navigation.view === "setup") return;
    void cursorStatuses.rows;
    if (workspace.overview?.environment.state !== "reading") void refreshChecklist();
  });

  // The bar lives as long as its project is open, and so does the input for that project.
  onDestroy(() => answers.clear());

  async function dismissBar() {
    isClosed = true;
    await sendRequest("dismissSetup");
  }
</script>

{#if checklist && !isClosed && navigation.view !== "setup" && !workspace.invalidFile}
  <section aria-label="Set-up" aria-live="polite">
    <Callout variant="warning" message="Not ready: {formatOpenItems(checklist)}.">
      <button class="button primary" onclick={() => navigation.showView("setup")}>Set up</button>
      <button class="button" title="The checklist stays in the project menu" onclick={dismissBar}>
        Not now
      </button>
    </Callout>
  </section>
{/if}

<style>
  section {
    flex: none;
    padding: 6px 12px;
    border-top: 1px solid var(--line);
  }
</style>
