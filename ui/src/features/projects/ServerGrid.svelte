<!-- The table of server by project. Only the cells in the viewport, and the tab stop, are rendered. -->
<script lang="ts">
  import EqualNot from "@lucide/svelte/icons/equal-not";
  import { flushSync, onMount } from "svelte";
  import type { ProjectRow } from "../../bindings/ProjectRow";
  import type { TableRow } from "../../bindings/TableRow";
  import { getNavigationIndex } from "../../components/keyboard";
  import Menu from "../../components/Menu.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { workspace } from "../../state/workspace.svelte";
  import { formatCount } from "../../utils/labels";
  import ServerSummary from "../servers/ServerSummary.svelte";
  import { formatProjectStatus } from "./labels";
  import { buildRowMenu, openDriftDialog } from "./row_menu";
  import { findPrimaryEntry, hasDrift, tableState } from "./table.svelte";
  import TableCell from "./TableCell.svelte";

  /** `columns` has `null` for the global file. */
  type Props = { rows: TableRow[]; columns: (ProjectRow | null)[]; distinctiveOffsets: Map<string, number> };
  const { rows, columns, distinctiveOffsets }: Props = $props();

  const [ROW_HEIGHT, COLUMN_WIDTH, STICKY_WIDTH] = [46, 120, 260];
  /** The name and the menu, which precede `columns`. */
  const STICKY_COLUMN_COUNT = 2;
  /** A lower bound of the top bar, the toolbar, the header row and the footer together. */
  const MIN_SURROUNDING_HEIGHT = 130;

  let scroller: HTMLElement;
  let [windowWidth, windowHeight] = $state([innerWidth, innerHeight]);
  const columnCount = $derived(columns.length + STICKY_COLUMN_COUNT);
  const activeRow = $derived(Math.min(tableState.rowIndex, rows.length));
  const activeColumn = $derived(Math.min(tableState.columnIndex, columnCount - 1));

  /** Returns the items that intersect the viewport or have `activeIndex`. Indexes start at `firstIndex`. */
  function selectRendered<Item>(
    items: Item[],
    firstIndex: number,
    activeIndex: number,
    { offset, extent, size }: { offset: number; extent: number; size: number },
  ) {
    const isRendered = (position: number) =>
      position + firstIndex === activeIndex ||
      (position > offset / size - 2 && position * size < offset + extent);
    const rendered = [];
    let previousPosition = -1;
    for (let position = 0; position < items.length; position++)
      if (isRendered(position)) {
        rendered.push({
          item: items[position] as Item,
          index: position + firstIndex,
          start: position * size,
          gap: (position - previousPosition - 1) * size,
        });
        previousPosition = position;
      }
    return rendered;
  }
  const renderedRows = $derived(
    selectRendered(rows, 1, activeRow, {
      offset: tableState.scrollTop,
      extent: windowHeight - MIN_SURROUNDING_HEIGHT,
      size: ROW_HEIGHT,
    }),
  );
  const renderedColumns = $derived(
    selectRendered(columns, STICKY_COLUMN_COUNT, activeColumn, {
      offset: tableState.scrollLeft,
      extent: windowWidth - STICKY_WIDTH,
      size: COLUMN_WIDTH,
    }),
  );

  const getTabIndex = (rowIndex: number, columnIndex: number) =>
    rowIndex === activeRow && columnIndex === activeColumn ? 0 : -1;

  onMount(() => {
    scroller.scrollTo(tableState.scrollLeft, tableState.scrollTop);
    storeScrollPosition();
    if (tableState.restoresFocus) focusActiveCell();
    tableState.restoresFocus = false;
  });

  function storeScrollPosition() {
    [tableState.scrollTop, tableState.scrollLeft] = [scroller.scrollTop, scroller.scrollLeft];
  }

  export function focusActiveCell() {
    scroller.querySelector<HTMLElement>("[tabindex='0']")?.focus({ preventScroll: true });
    // Scroll explicitly, because the sticky header and columns may cover the focused cell.
    const clampOffset = (offset: number, start: number, size: number, extent: number) =>
      start < 0 ? offset : Math.min(start, Math.max(offset, start + size - extent));
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = scroller;
    scroller.scrollTo(
      clampOffset(
        scrollLeft,
        (activeColumn - STICKY_COLUMN_COUNT) * COLUMN_WIDTH,
        COLUMN_WIDTH,
        clientWidth - STICKY_WIDTH,
      ),
      clampOffset(scrollTop, (activeRow - 1) * ROW_HEIGHT, ROW_HEIGHT, clientHeight - ROW_HEIGHT),
    );
  }

  function handleKeyDown(event: KeyboardEvent) {
    if (event.target instanceof Element && event.target.closest("[role=menu]")) return;
    const pageSize = Math.floor(scroller.clientHeight / ROW_HEIGHT) - 1;
    const rowStep = { ArrowUp: -1, ArrowDown: 1, PageUp: -pageSize, PageDown: pageSize }[event.key];
    const columnIndex = getNavigationIndex(event, activeColumn, columnCount, "row") ?? activeColumn;
    if (rowStep === undefined && !event.defaultPrevented) return;
    event.preventDefault();
    // The header has no control in the sticky columns.
    const firstRow = columnIndex < STICKY_COLUMN_COUNT ? 1 : 0;
    const rowIndex = Math.max(firstRow, Math.min(activeRow + (rowStep ?? 0), rows.length));
    flushSync(() => Object.assign(tableState, { rowIndex, columnIndex }));
    focusActiveCell();
  }

  /** Moves the tab stop to the clicked cell. */
  function handleClick({ target }: MouseEvent) {
    if (!(target instanceof Element)) return;
    const readIndex = (name: string) => Number(target.closest(`[${name}]`)?.getAttribute(name)) - 1;
    const [rowIndex, columnIndex] = [readIndex("aria-rowindex"), readIndex("aria-colindex")];
    if (target.closest("button") && rowIndex >= 0 && columnIndex >= 0)
      Object.assign(tableState, { rowIndex, columnIndex, restoresFocus: true });
  }

  function openRow(row: TableRow) {
    const entry = findPrimaryEntry(row);
    return row.versions.length > 1 ? openDriftDialog(row) : entry && navigation.showServer(entry.id);
  }

  function formatHeaderStatus(project: ProjectRow | null) {
    if (!project) return workspace.findScopeFile("global")?.error ? "Cannot be read" : "Every project";
    const { status } = project;
    return status.kind === "checked"
      ? formatCount(status.serverCount, "server")
      : formatProjectStatus(project);
  }
</script>

<svelte:window bind:innerWidth={windowWidth} bind:innerHeight={windowHeight} />

<div class="scroller" bind:this={scroller} onscroll={storeScrollPosition}>
  <div
    role="grid"
    tabindex="-1"
    aria-label="Servers by project"
    aria-rowcount={rows.length + 1}
    aria-colcount={columnCount}
    style:--row-height="{ROW_HEIGHT}px"
    style:--column-width="{COLUMN_WIDTH}px"
    style:--sticky-width="{STICKY_WIDTH}px"
    style:width="{STICKY_WIDTH + columns.length * COLUMN_WIDTH}px"
    style:height="{(rows.length + 1) * ROW_HEIGHT}px"
    onkeydown={handleKeyDown}
    onclickcapture={handleClick}
  >
    <div role="row" class="header" aria-rowindex="1">
      <div role="columnheader" class="name" aria-colindex="1"><span class="title">Server</span></div>
      <div role="columnheader" class="actions" aria-colindex="2"><span class="unseen">Actions</span></div>
      {#each renderedColumns as { item: project, index, gap } (project?.id)}
        {const fileId = $derived(project ? project.fileId : workspace.findScopeFile("global")?.id)}
        <div role="columnheader" class="cell" aria-colindex={index + 1} style:margin-left="{gap}px">
          <button
            class="title"
            tabindex={getTabIndex(0, index)}
            title={project ? `${project.path}\n${formatProjectStatus(project)}` : undefined}
            onclick={() => fileId && navigation.showFile(fileId)}
          >
            <bdi class="clip">{project?.name ?? "Global"}</bdi>
            <span class="clip detail">{formatHeaderStatus(project)}</span>
          </button>
        </div>
      {/each}
    </div>
    {#each renderedRows as { item: row, index: rowIndex, start: top } (row.key)}
      <div role="row" aria-rowindex={rowIndex + 1} style:top="{ROW_HEIGHT + top}px">
        <div role="rowheader" class="name" aria-colindex="1">
          <button
            class="title"
            tabindex={getTabIndex(rowIndex, 0)}
            title={row.summary}
            onclick={() => openRow(row)}
          >
            <bdi class="clip">{row.name}</bdi>
            {#if hasDrift(row)}
              <span class="row drift"><EqualNot size={12} />{row.versions.length} versions</span>
            {:else if row.versions.length > 1}
              <span class="clip detail">Secrets not compared</span>
            {:else}
              <ServerSummary
                summary={row.summary}
                distinctiveOffset={distinctiveOffsets.get(row.summary) ?? 0}
              />
            {/if}
          </button>
        </div>
        <div role="gridcell" class="actions" aria-colindex="2">
          <Menu
            label="More for {row.name}"
            items={() => buildRowMenu(row)}
            tabindex={getTabIndex(rowIndex, 1)}
            small
          />
        </div>
        {#each renderedColumns as { item: project, index, gap } (project?.id)}
          <div role="gridcell" class="cell" aria-colindex={index + 1} style:margin-left="{gap}px">
            <TableCell {row} {project} tabindex={getTabIndex(rowIndex, index)} />
          </div>
        {/each}
      </div>
    {/each}
  </div>
</div>

<style>
  .scroller {
    flex: 1;
    min-height: 0;
    overflow: auto;
    border-top: 1px solid var(--line);
  }
  /* WebKit paints the scrollbars over an open menu. */
  .scroller:has(:global([role="menu"])) {
    overflow: hidden;
  }
  [role="grid"] {
    position: relative;
    min-width: 100%;
    outline: 0;
  }
  [role="row"] {
    position: absolute;
    display: flex;
    width: 100%;
    height: var(--row-height);
    border-bottom: 1px solid var(--line);
    background: var(--page);
  }
  [role="row"].header {
    position: sticky;
    top: 0;
    z-index: 2;
    background: var(--panel);
  }
  .name,
  .actions {
    position: sticky;
    z-index: 1;
    display: flex;
    flex: none;
    align-items: center;
    background: inherit;
  }
  .name {
    left: 0;
    width: calc(var(--sticky-width) - 44px);
  }
  .actions {
    left: calc(var(--sticky-width) - 44px);
    width: 44px;
    padding-left: 3px;
    border-right: 1px solid var(--edge);
  }
  .actions:has(:global([role="menu"])) {
    z-index: 3;
  }
  /* Not positioned, because each positioned element is painted as a separate layer. */
  .cell {
    flex: none;
    width: var(--column-width);
    height: 100%;
    border-right: 1px solid var(--line);
  }
  .title {
    display: flex;
    flex-direction: column;
    justify-content: center;
    width: 100%;
    height: 100%;
    padding: 0 10px;
    font-weight: 600;
  }
  .name .title {
    padding-left: 16px;
  }
  /* WebKit omits `:focus-visible` when a key moves the focus away from a clicked element. */
  :is(.name, .cell) :global(button:focus) {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
  button.title:hover {
    background: var(--hover);
  }
  .title > * {
    max-width: 100%;
  }
  .detail,
  .drift {
    font-size: 11px;
    font-weight: 400;
  }
  .drift {
    gap: 4px;
    color: var(--warning);
  }
</style>
