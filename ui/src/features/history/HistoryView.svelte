<script lang="ts">
  import History from "@lucide/svelte/icons/history";
  import { sendRequest } from "../../api/client";
  import type { Overview } from "../../bindings/Overview";
  import EmptyState from "../../components/EmptyState.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import { refreshWorkspace } from "../../state/reload";
  import { dialogs } from "../../state/dialogs.svelte";
  import { createQuery } from "../../state/query.svelte";
  import { toasts } from "../../state/toasts.svelte";
  import { formatFilePaths } from "../../utils/labels";
  import HistoryEntry from "./HistoryEntry.svelte";
  import Page from "../../layout/Page.svelte";

  const { overview }: { overview: Overview } = $props();
  const history = createQuery(() => sendRequest("listHistory"));

  async function clearHistory() {
    const dialogProps = {
      title: "Clear the history?",
      text: "Your files do not change. You can no longer undo earlier changes, in any project.",
      submitLabel: "Clear",
    };
    if (!(await dialogs.openDialog(import("../../components/dialogs/ConfirmDialog.svelte"), dialogProps)))
      return;
    // Refresh on failure too: the records are deleted even if deleting their keychain key fails.
    await sendRequest("clearHistory").finally(() => refreshWorkspace());
    toasts.show({ title: "Cleared the history" });
  }
</script>

<Page title="History" summary="Changes made with mcpdesk to {formatFilePaths(overview)}">
  {#if history.value?.length}
    <PaginatedList items={history.value}>
      {#snippet children(items)}
        <ul class="card">
          {#each items as item, index (item.id)}<HistoryEntry {item} newest={index === 0} />{/each}
        </ul>
      {/snippet}
    </PaginatedList>
    <div><button class="link" onclick={clearHistory}>Clear history…</button></div>
  {:else if history.value}
    <EmptyState
      icon={History}
      title="No changes yet"
      text="Your changes appear here. You can undo each one."
    />
  {/if}
</Page>
