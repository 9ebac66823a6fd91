<script lang="ts">
  import Search from "@lucide/svelte/icons/search";
  import Settings from "@lucide/svelte/icons/settings";
  import type { Overview } from "../bindings/Overview";
  import { openAddDialog } from "../features/import/open_dialog";
  import { navigation, type ViewId } from "../state/navigation.svelte";
  import { listFailedTests } from "../features/probe/failures";
  import ProbeAllButton from "../features/probe/ProbeAllButton.svelte";
  import { capitalizeWord, formatShortcut } from "../utils/labels";
  import { runAction, views } from "./actions";
  import ProjectMenu from "./ProjectMenu.svelte";

  const { overview }: { overview: Overview } = $props();
  const failedTestCount = $derived(listFailedTests().length);
  const counts: Partial<Record<ViewId, number>> = $derived({
    problems: overview.errorCount + overview.warningCount + failedTestCount,
    secrets: overview.plaintextSecretCount + overview.flaggedSecretCount,
  });
</script>

<header class="row">
  <ProjectMenu {overview} />
  <nav class="row grow" aria-label="Views">
    {#each views as view (view)}
      <button
        aria-current={navigation.view === view ? "page" : undefined}
        onclick={() => navigation.showView(view)}
      >
        {capitalizeWord(view)}
        {#if counts[view]}
          <span class={{ error: view === "problems" && overview.errorCount + failedTestCount > 0 }}>
            {counts[view]}
          </span>
        {/if}
      </button>
    {/each}
  </nav>
  <div class="row icons">
    <button
      class="icon-button"
      aria-label="Command palette"
      title="Command palette ({formatShortcut('K')})"
      onclick={() => runAction("palette")}
    >
      <Search size={16} />
    </button>
    <button class="icon-button" aria-label="Settings" title="Settings" onclick={() => runAction("settings")}>
      <Settings size={16} />
    </button>
  </div>
  <ProbeAllButton {overview} />
  <button class="button primary" onclick={() => openAddDialog()}> Add server </button>
</header>

<style>
  header {
    flex: none;
    height: 48px;
    padding: 0 12px;
    border-bottom: 1px solid var(--line);
  }
  .icons {
    flex: none;
    gap: 0;
  }
  .icon-button {
    width: 28px;
  }
  nav {
    gap: 2px;
    min-width: max-content;
    margin-left: 8px;
  }
  nav button {
    display: flex;
    align-items: center;
    gap: 6px;
    height: 30px;
    padding: 0 11px;
    border-radius: 6px;
    color: var(--muted);
    font-weight: 500;
  }
  /* Leaves room for the project's name. */
  @media (max-width: 900px) {
    nav button {
      padding: 0 8px;
    }
  }
  nav button:hover,
  nav [aria-current] {
    background: var(--hover);
    color: var(--text);
  }
  span {
    padding: 0 6px;
    border-radius: 9px;
    background: var(--warning-soft);
    color: var(--warning);
    font-size: 11px;
    font-weight: 600;
  }
  .error {
    background: var(--error-soft);
    color: var(--error);
  }
</style>
