<script lang="ts">
  import { prefetchFindings } from "./features/findings/prefetch";
  import { loadServerTable } from "./features/projects/load_table";
  import ServersView from "./features/servers/ServersView.svelte";
  import { loadPalette } from "./layout/actions";
  import { handleContextMenu, handlePaste, handleShortcut } from "./layout/commands";
  import BackBar from "./layout/BackBar.svelte";
  import Toast from "./layout/Toast.svelte";
  import TopBar from "./layout/TopBar.svelte";
  import { cursorStatuses } from "./state/cursor_statuses.svelte";
  import { draft } from "./state/draft.svelte";
  import { navigation } from "./state/navigation.svelte";
  import { probes } from "./state/probes.svelte";
  import { workspace } from "./state/workspace.svelte";
  import { dialogs } from "./state/dialogs.svelte";
  import { runAfterPaint } from "./utils/frames";
  import { createModuleLoader } from "./utils/lazy_module";

  const lazyViews = {
    tools: createModuleLoader(() => import("./features/tools/ToolsView.svelte")),
    problems: createModuleLoader(() => import("./features/findings/FindingsView.svelte")),
    secrets: createModuleLoader(() => import("./features/secrets/SecretsView.svelte")),
    files: createModuleLoader(() => import("./features/editor/FilesView.svelte")),
    setup: createModuleLoader(() => import("./features/setup/SetupView.svelte")),
    history: createModuleLoader(() => import("./features/history/HistoryView.svelte")),
  };

  const IDLE_DELAY_MS = 300;

  let isPainted = $state(false);

  // Read Cursor's state and the checklist only after the overview is painted.
  $effect(() => {
    if (!workspace.overview) return;
    return runAfterPaint(() => {
      isPainted = true;
      void cursorStatuses.refresh();
    });
  });

  // Prepare the Problems view and the palette once the overview has stopped changing.
  $effect(() => {
    const { overview } = workspace;
    if (!overview || overview.environment.state === "reading" || navigation.view === "problems") return;
    const timer = setTimeout(() => {
      void Promise.all([lazyViews.problems(), loadPalette(), prefetchFindings(overview)]);
    }, IDLE_DELAY_MS);
    return () => clearTimeout(timer);
  });
</script>

<svelte:window
  onkeydown={handleShortcut}
  onpaste={handlePaste}
  oncontextmenu={handleContextMenu}
  onfocus={() => workspace.overview && cursorStatuses.refresh()}
/>

{#if workspace.overview}
  <TopBar overview={workspace.overview} />
  {#if workspace.overview.lostServers.length > 0}
    {#await import("./layout/LostServersBar.svelte") then { default: LostServersBar }}
      <LostServersBar losses={workspace.overview.lostServers} />
    {/await}
  {/if}
  <!-- Test all leaves a view only if that has no unsaved edits. -->
  {#if probes.summary && (navigation.view === "servers" || draft.dirty)}
    {#await import("./features/probe/TestSummary.svelte") then { default: TestSummary }}
      {#if probes.summary}<TestSummary {...probes.summary} />{/if}
    {/await}
  {/if}
  {#if navigation.isInEditorOfAllProjects}<BackBar overview={workspace.overview} />{/if}
{/if}
<div class="content">
  {#if workspace.overview}
    <main>
      {#if navigation.view === "servers" && workspace.overview.allProjects && !navigation.isInEditorOfAllProjects}
        {#await loadServerTable() then { default: ServerTableView }}
          <ServerTableView />
        {/await}
      {:else if navigation.view === "servers"}
        <ServersView overview={workspace.overview} />
      {:else}
        {#await lazyViews[navigation.view]() then { default: ViewComponent }}
          <ViewComponent overview={workspace.overview} />
        {/await}
      {/if}
    </main>
  {/if}
  <Toast />
</div>
<!-- Below the views, so that its late arrival moves no row. -->
{#if isPainted && workspace.overview && !workspace.overview.allProjects}
  {#await import("./features/setup/SetupBar.svelte") then { default: SetupBar }}
    {#key workspace.overview.project?.path}<SetupBar />{/key}
  {/await}
{/if}
{#each dialogs.stack as dialog (dialog)}
  <dialog.component {...dialog.props} />
{/each}

<style>
  .content {
    position: relative;
    flex-direction: column;
  }
  .content,
  main {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  /* WebKit lays out a stretched flex item twice, and then repaints the whole view after any change in it. */
  main > :global(*) {
    height: 100%;
  }
</style>
