<script lang="ts" module>
  /** The keys of the items that were run in this session, latest first. */
  let recentKeys: string[] = [];
</script>

<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import Folder from "@lucide/svelte/icons/folder";
  import Search from "@lucide/svelte/icons/search";
  import Server from "@lucide/svelte/icons/server";
  import Wrench from "@lucide/svelte/icons/wrench";
  import { flushSync } from "svelte";
  import { sendRequest } from "../../api/client";
  import Overlay from "../../components/dialogs/Overlay.svelte";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import { projects } from "../../state/projects.svelte";
  import { createQuery } from "../../state/query.svelte";
  import { workspace } from "../../state/workspace.svelte";
  import { runAfterPaint } from "../../utils/frames";
  import { capitalizeWord, formatCount, formatKeys } from "../../utils/labels";
  import { groupItems } from "../../utils/lists";
  import * as sources from "./items";
  import type { PaletteItem } from "./items";
  import { rankItems } from "./ranking";

  const MAX_RESULT_COUNT = 20;
  const MAX_RECENT_COUNT = 4;
  /** The number of servers, and of projects, that are listed while the query is empty. */
  const PREVIEW_COUNT = 5;
  const PAGE_SIZE = 8;
  /** The number of results that fill the list. The others are rendered after a pause in typing. */
  const INITIAL_ROW_COUNT = 11;
  const TYPING_PAUSE_MS = 250;
  const icons = { action: ChevronRight, server: Server, project: Folder, tool: Wrench };
  const kindBonuses = { action: 3, server: 4, project: 2, tool: 0 };

  const { closeDialog }: DialogProps<never> = $props();
  const id = $props.id();
  let overlay: Overlay;
  let list: HTMLElement;
  // Tracked by event, because reading `scrollTop` at each keystroke would force a layout.
  let isScrolled = false;
  let isFullyRendered = $state(false);
  let query = $state("");
  /** `null` selects the first result. A key, unlike an index, stays valid while projects are being found. */
  let activeKey = $state<string | null>(null);

  void projects.scanOnce();
  const table = createQuery(async () =>
    workspace.overview?.allProjects ? sendRequest("getServerTable") : null,
  );
  const servers = $derived(sources.listServers(table.value));
  const actionItems = $derived([...sources.listSelectionItems(), ...sources.listActionItems()]);
  const serverItems = $derived(servers.map(sources.createServerItem));
  const projectItems = $derived(sources.listProjectItems());
  const toolItems = $derived(servers.flatMap(sources.listToolItems));
  const allItems = $derived([...actionItems, ...serverItems, ...projectItems, ...toolItems]);
  const searchEntries = $derived(allItems.map(sources.createSearchEntry));

  const hasQuery = $derived(query.trim() !== "");
  const { matchCount, results } = $derived(
    hasQuery
      ? rankItems(searchEntries, query, MAX_RESULT_COUNT, getBonus)
      : { matchCount: 0, results: listDefaultItems() },
  );
  const activeItem = $derived(results.find(({ key }) => key === activeKey) ?? results[0]);
  const renderedResults = $derived(isFullyRendered ? results : results.slice(0, INITIAL_ROW_COUNT));
  const sections = $derived([
    ...groupItems([...renderedResults.entries()], ([, item]) => (hasQuery ? "Results" : item.section)),
  ]);

  /** A destructive action ranks below an equal match, so that a short query does not select it. */
  function getBonus({ kind, key, danger }: PaletteItem) {
    return kindBonuses[kind] + (recentKeys.includes(key) ? 8 : 0) - (danger ? 15 : 0);
  }

  function listDefaultItems() {
    const recentItems = recentKeys.flatMap((key) => allItems.find((item) => item.key === key) ?? []);
    const otherItems = [
      actionItems,
      servers.slice(0, PREVIEW_COUNT).map(sources.createServerItem),
      projectItems.slice(0, PREVIEW_COUNT),
    ];
    return [
      ...recentItems.map((item) => ({ ...item, section: "Recent" })),
      ...otherItems.flat().filter(({ key }) => !recentKeys.includes(key)),
    ];
  }

  function runItem({ key, kind, danger, run }: PaletteItem) {
    if (!danger) recentKeys = [key, ...recentKeys.filter((it) => it !== key)].slice(0, MAX_RECENT_COUNT);
    overlay.closeOverlay();
    // Otherwise the list's keys would still apply to the row that had the focus before.
    if (kind !== "action") document.querySelector<HTMLElement>(":focus")?.blur();
    void run();
  }

  function handleKeyDown(event: KeyboardEvent) {
    if (event.isComposing || !activeItem) return;
    const index = results.indexOf(activeItem);
    const nextIndex = {
      ArrowDown: (index + 1) % results.length,
      ArrowUp: (index + results.length - 1) % results.length,
      PageDown: Math.min(index + PAGE_SIZE, results.length - 1),
      PageUp: Math.max(index - PAGE_SIZE, 0),
    }[event.key];
    if (nextIndex === undefined && event.key !== "Enter" && event.key !== "Tab") return;
    event.preventDefault();
    if (event.key === "Enter") runItem(activeItem);
    if (nextIndex === undefined) return;
    flushSync(() => ([activeKey, isFullyRendered] = [results[nextIndex]?.key ?? null, true]));
    list.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }

  function handleInput() {
    if (isScrolled) list.scrollTop = 0;
    [activeKey, isFullyRendered] = [null, false];
  }

  // The first frame needs no search text. Compute it before the first keystroke.
  $effect(() => runAfterPaint(() => searchEntries));

  $effect(() => {
    void query;
    if (isFullyRendered) return;
    const timer = setTimeout(() => (isFullyRendered = true), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  });
</script>

<Overlay label="Command palette" variant="palette" onclose={() => closeDialog(null)} bind:this={overlay}>
  <div class="palette" data-palette>
    <div class="search row">
      <Search size={16} />
      <input
        class="grow"
        role="combobox"
        aria-label="Search actions, servers, projects and tools"
        placeholder="Search actions, servers, projects and tools"
        aria-autocomplete="list"
        aria-expanded={results.length > 0}
        aria-controls={id}
        aria-activedescendant={activeItem && `${id}-${results.indexOf(activeItem)}`}
        autocomplete="off"
        spellcheck="false"
        bind:value={query}
        oninput={handleInput}
        onkeydown={handleKeyDown}
      />
      <span class="detail" role="status">
        {#if hasQuery}
          {matchCount > results.length ? `${results.length} of ` : ""}{formatCount(matchCount, "result")}
        {/if}
      </span>
    </div>
    <div
      {id}
      class="list"
      role="listbox"
      aria-label="Results"
      tabindex="-1"
      hidden={results.length === 0}
      bind:this={list}
      onscroll={() => (isScrolled = list.scrollTop > 0)}
      onmousedown={(event) => event.preventDefault()}
    >
      <!-- Keyed by position, so that a keystroke updates the text of the existing rows. -->
      {#each sections as [section, entries], sectionIndex (sectionIndex)}
        <div role="group" aria-label={section}>
          {#if !hasQuery}<div class="heading detail" aria-hidden="true">{section}</div>{/if}
          {#each entries as [index, item] (index)}
            {const Icon = $derived(icons[item.kind])}
            <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the combobox has the focus) -->
            <div
              id="{id}-{index}"
              class={["option row", { danger: item.danger }]}
              role="option"
              aria-selected={item === activeItem}
              onpointermove={(event) => (event.movementX || event.movementY) && (activeKey = item.key)}
              onclick={() => runItem(item)}
            >
              <Icon size={15} />
              <bdi class="label clip">{item.label}</bdi>
              <bdi class="grow clip muted">{item.detail}</bdi>
              {#if item.keys}
                <kbd>{formatKeys(item.keys)}</kbd>
              {:else if item.kind !== "action"}
                <span class="kind detail">{capitalizeWord(item.kind)}</span>
              {/if}
            </div>
          {/each}
        </div>
      {/each}
    </div>
    {#if results.length === 0}
      <div class="empty muted">
        <p>Nothing matches.</p>
        {#if toolItems.length === 0}<p class="detail">Tools are listed after you test their server.</p>{/if}
      </div>
    {/if}
    <div class="hints row detail">
      <span><kbd>↑</kbd> <kbd>↓</kbd> Select</span>
      <span><kbd>Enter</kbd> {activeItem?.kind === "action" ? "Run" : "Open"}</span>
      <span><kbd>Esc</kbd> Close</span>
    </div>
  </div>
</Overlay>

<style>
  .palette {
    display: flex;
    flex-direction: column;
    height: 100%;
    contain: strict;
  }
  .search {
    flex: none;
    gap: 10px;
    padding: 0 16px;
    border-bottom: 1px solid var(--line);
    color: var(--muted);
  }
  input {
    height: 48px;
    padding: 0;
    border: 0;
    outline: 0;
    background: none;
    color: var(--text);
    font-size: 15px;
  }
  .list {
    flex: 1;
    padding: 6px;
    overflow-y: auto;
    outline: 0;
    scroll-padding: 32px 0 6px;
  }
  .heading {
    padding: 6px 10px 3px;
    font-weight: 500;
  }
  .option {
    gap: 10px;
    height: 34px;
    padding: 0 10px;
    border-radius: 6px;
    cursor: default;
  }
  .option > :global(svg) {
    color: var(--muted);
  }
  [aria-selected="true"] {
    background: var(--accent-soft);
  }
  @media (forced-colors: active) {
    [aria-selected="true"] {
      outline: 2px solid;
    }
  }
  .label {
    max-width: 70%;
    font-weight: 500;
  }
  .danger {
    color: var(--error);
  }
  .kind {
    flex: none;
  }
  .empty {
    margin: auto;
    text-align: center;
  }
  .hints {
    justify-content: end;
    flex: none;
    gap: 14px;
    height: 34px;
    padding: 0 16px;
    border-top: 1px solid var(--line);
    background: var(--panel);
  }
</style>
