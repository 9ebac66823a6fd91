<script lang="ts">
  import { flushSync, tick, untrack } from "svelte";
  import type { Overview } from "../../bindings/Overview";
  import type { ServerId } from "../../bindings/ServerId";
  import type { ServerRow } from "../../bindings/ServerRow";
  import type { ServerState } from "../../bindings/ServerState";
  import { getNavigationIndex } from "../../components/keyboard";
  import MenuPopup from "../../components/MenuPopup.svelte";
  import { dialogs } from "../../state/dialogs.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { formatServerNames } from "../../utils/labels";
  import { getServerKey, isSameServer } from "../../utils/server_id";
  import { plugins } from "../import/plugins.svelte";
  import { getListCommand, hasCommandKey } from "./list_keys";
  import ListFooter from "./ListFooter.svelte";
  import ListHeader from "./ListHeader.svelte";
  import { showServerPart } from "./pane.svelte";
  import { createSearchEntry, filterEntries } from "./row_filter";
  import { rowOrder } from "./row_order.svelte";
  import { selection } from "./selection.svelte";
  import ServerListItem from "./ServerListItem.svelte";
  import { findDistinctiveOffsets } from "./summary_split";

  const { overview }: { overview: Overview } = $props();

  const HEIGHTS: Record<ServerState, number> = { active: 49, off: 49, overridden: 28 };
  const OVERSCAN = 100;
  const MENU_INDENT = 46;
  /** The first paint does not need this module. The editor, which follows it, loads it. */
  const loadMenu = () => import("./menu");

  let filter = $state("");
  let scroller: HTMLElement;
  /** The index of the last row focused by keyboard. The selection updates after the row's draft opens. */
  let focusedIndex = $state(0);
  let scrollTop = $state(0);
  let windowHeight = $state(innerHeight);
  let contextMenu = $state.raw<{ row: ServerRow; anchor: DOMRect } | null>(null);
  /** The key of the entry that had the focus when a dialog opened. */
  let entryBehindDialog: string | null = null;

  /** Identifies an entry whether it is on or off. */
  const getEntryKey = (id: ServerId) => getServerKey({ ...id, on: true });

  /** Keeps its identity through a reload that changes no row. */
  const allRows = $derived(overview.rows);
  const sortedRows = $derived(rowOrder.sortRows(allRows));
  const searchEntries = $derived(sortedRows.map(createSearchEntry));
  const distinctiveOffsets = $derived(findDistinctiveOffsets(allRows.map(({ summary }) => summary)));
  const positionedRows = $derived.by(() => {
    const matches = filter
      ? filterEntries(searchEntries, filter)
      : sortedRows.map((row) => ({ row, toolWord: undefined }));
    let bottom = 0;
    return matches.map(({ row, toolWord }, index) => ({
      row,
      toolWord,
      index,
      top: bottom,
      bottom: (bottom += HEIGHTS[row.state]),
    }));
  });
  const findEntryIndex = (key: string) => positionedRows.findIndex(({ row }) => getEntryKey(row.id) === key);
  const getDisplayedRows = () => positionedRows.map(({ row }) => row);
  const selectedIndex = $derived.by(() => {
    const { selected } = navigation;
    return positionedRows.findIndex(({ row }) => isSameServer(row.id, selected));
  });
  // The tab stop row is rendered even outside the viewport, so that scrolling preserves focus.
  const tabStop = $derived(
    Math.max(selection.isMultiple ? Math.min(focusedIndex, positionedRows.length - 1) : selectedIndex, 0),
  );
  const renderedRows = $derived.by(() => {
    const [start, end, pinned] = [scrollTop - OVERSCAN, scrollTop + windowHeight, [tabStop, focusedIndex]];
    return positionedRows.filter(
      ({ index, top, bottom }) => (bottom > start && top < end) || pinned.includes(index),
    );
  });

  $effect(() => {
    if (untrack(() => selection.isMultiple)) return void selectedIndex;
    const row =
      selectedIndex > 0 || untrack(() => scrollTop) > 0
        ? untrack(() => positionedRows[selectedIndex])
        : undefined;
    if (row)
      scroller.scrollTop = Math.min(
        row.top,
        Math.max(scroller.scrollTop, row.bottom - scroller.clientHeight),
      );
  });

  // Clear the filter if it excludes the selected server, such as one just added or renamed.
  const selectedKey = $derived(navigation.selected && getEntryKey(navigation.selected));
  $effect(() => {
    if (selectedKey && untrack(() => selectedIndex) < 0) filter = "";
  });

  function focusRow(index: number, isSwitch = false) {
    // Render synchronously, so that the next key event starts from this row.
    flushSync(() => (focusedIndex = index));
    const control = isSwitch ? "[role=switch]" : "[aria-current]";
    scroller.querySelector<HTMLElement>(`[aria-posinset="${index + 1}"] ${control}`)?.focus();
  }

  /** Selects the row at `index`. Shift extends the selection, and Ctrl toggles on a click and else only focuses. */
  function selectRow(index: number | null, event?: KeyboardEvent | MouseEvent) {
    const id = positionedRows[index ?? -1]?.row.id;
    if (index === null || !id) return;
    focusRow(index);
    if (event?.shiftKey) void selection.extendTo(id, getDisplayedRows);
    else if (!event || !hasCommandKey(event)) void selection.selectOnly(id);
    else if (event instanceof MouseEvent) void selection.toggle(id);
  }

  function handleRowKeyDown(event: KeyboardEvent, row: ServerRow, index: number) {
    const command = getListCommand(event);
    if (!command) return selectRow(getNavigationIndex(event, index, positionedRows.length, "column"), event);
    event.preventDefault();
    if (event.repeat) return;
    const targets = selection.getTargets(row).map(({ id }) => id);
    const commands = {
      openMenu: () => {
        const { left, bottom } =
          (event.target as Element).closest("li")?.getBoundingClientRect() ?? new DOMRect();
        contextMenu = { row, anchor: new DOMRect(left + MENU_INDENT, bottom) };
      },
      selectAll: () => selection.selectAll(getDisplayedRows),
      toggle: () => selection.toggle(row.id),
      remove: async () => (await loadMenu()).removeServers(targets),
      rename: () => targets.length === 1 && showServerPart(row.id, "rename"),
      duplicate: async () => targets.length === 1 && (await loadMenu()).duplicateServer(row.id),
    };
    focusedIndex = index;
    void commands[command]();
  }

  function handleWindowKeyDown(event: KeyboardEvent) {
    if (dialogs.stack.length > 0 || event.defaultPrevented) return;
    if (event.key === "Escape") selection.clear();
    // No element has focus at startup and after a server is removed.
    if (event.target !== document.body) return;
    if (getListCommand(event) !== "selectAll") {
      const index = selection.isMultiple ? tabStop : selectedIndex;
      return selectRow(getNavigationIndex(event, index, positionedRows.length, "column"), event);
    }
    event.preventDefault();
    focusRow(tabStop);
    void selection.selectAll(getDisplayedRows);
  }

  /** Computes `searchEntries` ahead of the first keystroke. */
  const prepareSearch = () => void searchEntries;

  function enterList() {
    if (selection.isMultiple) focusRow(filter ? 0 : tabStop);
    else selectRow(filter ? 0 : tabStop);
  }

  function openContextMenu(event: MouseEvent, row: ServerRow) {
    event.preventDefault();
    contextMenu = { row, anchor: new DOMRect(event.clientX, event.clientY) };
  }

  function closeContextMenu() {
    const index = contextMenu ? findEntryIndex(getEntryKey(contextMenu.row.id)) : -1;
    contextMenu = null;
    focusRow(index < 0 ? tabStop : index);
  }

  function followEntry(key: string, control: Element | null) {
    const index = findEntryIndex(key);
    if (index >= 0) void tick().then(() => focusRow(index, control?.matches("[role=switch]")));
  }

  /** Ignores a move within the list, because `restoreEntryFocus` makes one while the dialog is closing. */
  function saveEntryFocus({ relatedTarget }: FocusEvent, { id }: ServerRow) {
    const opensDialog = dialogs.stack.length > 0 && !scroller.contains(relatedTarget as Node | null);
    entryBehindDialog = opensDialog ? getEntryKey(id) : null;
  }

  /** A dialog returns the focus to an element, which may have been reused for another entry meanwhile. */
  function restoreEntryFocus({ target }: FocusEvent, { id }: ServerRow) {
    if (entryBehindDialog && entryBehindDialog !== getEntryKey(id))
      followEntry(entryBehindDialog, target as Element);
    entryBehindDialog = null;
  }

  // Rows are keyed by index, so that filtering reuses their elements. The focus follows its server instead.
  $effect.pre(() => {
    const [rows, focused] = [positionedRows, document.activeElement];
    const item = focused?.closest<HTMLElement>("li[data-entry]");
    const key = item?.dataset.entry;
    const current = rows[Number(item?.getAttribute("aria-posinset")) - 1];
    if (key === undefined || (current && getEntryKey(current.row.id) === key)) return;
    followEntry(key, focused);
  });
</script>

<svelte:window bind:innerHeight={windowHeight} onkeydown={handleWindowKeyDown} />

<section aria-label="Servers">
  <ListHeader files={overview.files} bind:filter onfocus={prepareSearch} onleave={enterList} />
  <div class="scroller" bind:this={scroller} onscroll={() => (scrollTop = scroller.scrollTop)}>
    <ul style:height="{positionedRows.at(-1)?.bottom ?? 0}px">
      {#each renderedRows as { row, toolWord, index, top, bottom } (index)}
        <li
          data-entry={getEntryKey(row.id)}
          aria-posinset={index + 1}
          aria-setsize={positionedRows.length}
          style:top="{top}px"
          style:height="{bottom - top}px"
          oncontextmenu={(event) => openContextMenu(event, row)}
          onfocusout={(event) => saveEntryFocus(event, row)}
          onfocusin={(event) => restoreEntryFocus(event, row)}
        >
          <ServerListItem
            {row}
            {toolWord}
            selected={selection.includes(row.id)}
            isMultiple={selection.isMultiple}
            hasOpenMenu={!!contextMenu && isSameServer(contextMenu.row.id, row.id)}
            distinctiveOffset={distinctiveOffsets.get(row.summary) ?? 0}
            tabindex={index === tabStop ? 0 : -1}
            onkeydown={(event) => handleRowKeyDown(event, row, index)}
            onclick={(event) => selectRow(index, event)}
          />
        </li>
      {/each}
    </ul>
    {#if positionedRows.length === 0 && filter}<p class="muted wrap">
        No server matches “{filter}” in your files.
      </p>{/if}
    {#if plugins.rows.length > 0 || plugins.unreadableFiles.length > 0}
      {#await import("../import/PluginList.svelte") then { default: PluginList }}<PluginList
          {filter}
        />{/await}
    {/if}
  </div>
  <ListFooter
    rows={allRows}
    matchCount={filter ? positionedRows.length : null}
    selectedCount={selection.rows.length}
  />
  {#if contextMenu}
    {#await loadMenu() then { buildContextMenu }}
      {#if contextMenu}
        {const rows = $derived(selection.getTargets(contextMenu.row))}
        <MenuPopup
          label="Actions for {formatServerNames(rows.map(({ id }) => id))}"
          items={buildContextMenu(rows)}
          anchor={contextMenu.anchor}
          onclose={closeContextMenu}
        />
      {/if}
    {/await}
  {/if}
</section>

<style>
  section {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(264px, 31vw, 520px);
    border-right: 1px solid var(--line);
    background: var(--panel);
  }
  .scroller {
    flex: 1;
    overflow-y: auto;
    contain: strict;
  }
  /* Lets the last rows scroll above the toast. Constant, so that no row moves when the toast expires. */
  .scroller::after {
    content: "";
    display: block;
    height: 132px;
  }
  ul {
    position: relative;
  }
  li {
    position: absolute;
    inset-inline: 8px;
  }
  p {
    padding: 16px 18px;
  }
</style>
