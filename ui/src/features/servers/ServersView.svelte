<script lang="ts" module>
  import { createModuleLoader } from "../../utils/lazy_module";

  const loadSelectionPane = createModuleLoader(() => import("./SelectionPane.svelte"));
  const loadServerPane = createModuleLoader(() => import("./ServerPane.svelte"));
</script>

<script lang="ts">
  import Server from "@lucide/svelte/icons/server";
  import FileX from "@lucide/svelte/icons/file-x";
  import { onDestroy } from "svelte";
  import { sendRequest } from "../../api/client";
  import type { Overview } from "../../bindings/Overview";
  import { plugins } from "../import/plugins.svelte";
  import { openClientImport, openAddDialog } from "../import/open_dialog";
  import EmptyState from "../../components/EmptyState.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { draft } from "../../state/draft.svelte";
  import { runAfterPaint } from "../../utils/frames";
  import { formatFilePaths } from "../../utils/labels";
  import { selection } from "./selection.svelte";
  import ServerList from "./ServerList.svelte";

  const { overview }: { overview: Overview } = $props();
  const invalidFile = $derived(overview.files.find((file) => file.error));
  const hasPluginServers = $derived(plugins.rows.length > 0);
  const serverDraft = $derived(draft.view && draft.view.target.kind !== "file" ? draft.view : null);

  const location = $derived(
    [overview.project?.path, navigation.selected?.fileId, navigation.selected?.name].join(),
  );
  // Opening another server or project ends the selection.
  $effect(() => {
    void location;
    selection.clear();
  });
  onDestroy(() => selection.clear());
  // Forget removed entries, which an undo would otherwise select again.
  $effect(() => {
    if (!selection.isMultiple) selection.clear();
  });

  // Load the plugin servers after the first paint.
  $effect(() => runAfterPaint(plugins.loadRows));
</script>

<svelte:window onfocus={plugins.loadRows} />

{#if overview.rows.length > 0 || plugins.rows.length > 0 || plugins.unreadableFiles.length > 0}
  <ServerList {overview} />
{/if}
{#if selection.isMultiple}
  {#await loadSelectionPane() then { default: SelectionPane }}
    <SelectionPane />
  {/await}
{:else if serverDraft}
  {#await loadServerPane() then { default: ServerPane }}
    <ServerPane view={serverDraft} {overview} />
  {/await}
{:else if overview.rows.length === 0 && invalidFile}
  <EmptyState
    icon={FileX}
    level={1}
    title="{invalidFile.path} cannot be read"
    text={invalidFile.error?.message ?? ""}
  >
    <button class="button primary" onclick={() => navigation.showFile(invalidFile.id)}>
      Open the file
    </button>
  </EmptyState>
{:else if overview.rows.length === 0}
  <EmptyState
    icon={Server}
    level={1}
    title={hasPluginServers ? "No servers of your own" : "No servers yet"}
    text={hasPluginServers
      ? `The listed servers come from plugins. Yours go in ${formatFilePaths(overview)}.`
      : `Cursor reads its MCP servers from ${formatFilePaths(overview)}.`}
  >
    <button class="button primary" onclick={() => openAddDialog()}>Paste a server…</button>
    <button class="button" onclick={openClientImport}>Import…</button>
    <button class="button" onclick={() => navigation.addServer()}>Add by hand</button>
    {#if !overview.project}<button class="link" onclick={() => sendRequest("chooseProjectDirectory")}>
        Open a project…
      </button>{/if}
  </EmptyState>
{/if}
