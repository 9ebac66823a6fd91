<script lang="ts">
  import { onMount, untrack } from "svelte";
  import { sendRequest } from "../../api/client";
  import { toErrorView } from "../../api/errors";
  import type { ErrorView } from "../../bindings/ErrorView";
  import type { PackageStatus } from "../../bindings/PackageStatus";
  import type { ServerId } from "../../bindings/ServerId";
  import type { VersionAction } from "../../bindings/VersionAction";
  import type { VersionEdit } from "../../bindings/VersionEdit";
  import Callout from "../../components/Callout.svelte";
  import Dialog from "../../components/dialogs/Dialog.svelte";
  import ErrorCallout from "../../components/ErrorCallout.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import { performAction } from "../../state/changes.svelte";
  import { dialogs, type DialogProps } from "../../state/dialogs.svelte";
  import { workspace } from "../../state/workspace.svelte";
  import Spinner from "../probe/Spinner.svelte";
  import { createEdits } from "./edits";
  import PackageRow from "./PackageRow.svelte";

  const { server: initialServer, closeDialog }: { server: ServerId | null } & DialogProps<null> = $props();
  let server = $state.raw(untrack(() => initialServer));
  /** `null` while the registries are being asked. */
  let statuses = $state.raw<PackageStatus[] | null>(null);
  let error = $state.raw<ErrorView | null>(null);
  const countEdits = (action: VersionAction) => createEdits(action, statuses ?? []).length;

  onMount(() => void checkVersions());

  async function checkVersions() {
    [statuses, error] = [null, null];
    try {
      statuses = await sendRequest("checkVersions", { server, onlyUnpinned: false });
    } catch (cause) {
      [statuses, error] = [[], toErrorView(cause)];
    }
  }

  function checkAllServers() {
    server = null;
    void checkVersions();
  }

  async function applyAction(action: VersionAction, targets: PackageStatus[]) {
    const edits = createEdits(action, targets);
    if (edits.length === 0) return;
    const onerror = (cause: unknown) => (error = toErrorView(cause));
    const isSaved =
      action === "pin"
        ? await performAction({ kind: "setVersions", action, edits }, { onerror })
        : await dialogs.openDialog<boolean, { edits: VersionEdit[] }>(import("./UpdateDialog.svelte"), {
            edits,
          });
    if (!isSaved) return;
    const changed = new Set(targets.filter((status) => createEdits(action, [status]).length > 0));
    statuses = statuses?.map((status) => (changed.has(status) ? markSaved(status, action) : status)) ?? null;
    // The dialog would cover the toast, which offers Undo.
    if (countEdits("pin") + countEdits("update") === 0) closeDialog(null);
  }

  function markSaved(status: PackageStatus, action: VersionAction): PackageStatus {
    const version = (action === "pin" ? status.current : status.latest) ?? "";
    const saved = { ...status, requested: version, current: version, canPin: false };
    return action === "pin" ? saved : { ...saved, state: "up-to-date", latest: null, deprecation: null };
  }
</script>

<Dialog
  title={server ? `Version of ${server.name}` : "Versions"}
  wide
  step={statuses}
  oncancel={() => closeDialog(null)}
  onsubmit={() => applyAction("update", statuses ?? [])}
>
  <div class="stack" role="status">
    {#if !statuses}
      <p class="row muted"><Spinner />Checking for updates…</p>
    {:else if statuses.length === 0 && !error}
      <p>No server runs a package or an image.</p>
    {/if}
    {#if error}<ErrorCallout {error} />{/if}
    {#if !server && workspace.invalidFile}
      <Callout variant="warning" message="A file cannot be read. Its servers are not checked." />
    {/if}
  </div>
  {#if statuses?.length}
    <PaginatedList items={statuses}>
      {#snippet children(visibleStatuses)}
        <ul class="card">
          {#each visibleStatuses as status, index (index)}
            <PackageRow {status} onaction={(action) => applyAction(action, [status])} />
          {/each}
        </ul>
      {/snippet}
    </PaginatedList>
  {/if}
  {#snippet buttons()}
    {#if statuses}
      <button type="button" class="button" onclick={checkVersions}>Recheck</button>
      {#if server}<button type="button" class="button" onclick={checkAllServers}>
          Check all servers
        </button>{/if}
    {/if}
    <span class="grow"></span>
    <button type="button" class="button" data-first onclick={() => closeDialog(null)}>Close</button>
    {#if countEdits("pin") > 1}
      <button type="button" class="button" onclick={() => applyAction("pin", statuses ?? [])}>Pin all</button>
    {/if}
    {#if countEdits("update") > 1}<button type="submit" class="button primary">Update all…</button>{/if}
  {/snippet}
</Dialog>

<style>
  /* A card hides its overflow, so it would shrink and clip its rows instead of scrolling. */
  ul {
    flex: none;
  }
</style>
