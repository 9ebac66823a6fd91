<!-- The Servers view of All projects. -->
<script lang="ts" module>
  import { sendRequest } from "../../api/client";
  import type { TableRow } from "../../bindings/TableRow";
  import { coalesceTask, createQueue } from "../../state/queue";
  import { reuseEqualParts } from "../../utils/structural_sharing";

  /** The last response, which is displayed until the next one when the user returns to the table. */
  let allRows = $state.raw<TableRow[]>();
  // Opening the table causes several events in a row. Every response is displayed, and none overlap.
  const refreshRows = coalesceTask(createQueue(), async () => {
    const rows = await sendRequest("getServerTable");
    allRows = reuseEqualParts(allRows, rows);
  });
</script>

<script lang="ts">
  import Server from "@lucide/svelte/icons/server";
  import { untrack } from "svelte";
  import EmptyState from "../../components/EmptyState.svelte";
  import { projects } from "../../state/projects.svelte";
  import { workspace } from "../../state/workspace.svelte";
  import { runAfterPaint } from "../../utils/frames";
  import { formatCount, formatShortcut } from "../../utils/labels";
  import { createMatcher } from "../../utils/lists";
  import { openAddDialog } from "../import/open_dialog";
  import OtherClients from "../import/OtherClients.svelte";
  import { findDistinctiveOffsets } from "../servers/summary_split";
  import { openSearchDirectoriesDialog } from "./open_dialog";
  import ScanStatus from "./ScanStatus.svelte";
  import ServerGrid from "./ServerGrid.svelte";
  import { hasDrift, tableState } from "./table.svelte";

  $effect(() => {
    void [workspace.overview, projects.list];
    // A change of the overview often precedes leaving the table, which cancels the request.
    if (untrack(() => allRows)) return runAfterPaint(refreshRows);
    void refreshRows();
  });
  const rows = $derived.by(() => {
    const matchesFilter = createMatcher(tableState.serverFilter);
    return (allRows ?? []).filter(
      (row) => matchesFilter(row.name, row.summary) && (!tableState.showsOnlyDrift || hasDrift(row)),
    );
  });
  // The projects with an entry in a listed row come first, so that a filter brings them into view.
  const columns = $derived.by(() => {
    const matchesFilter = createMatcher(tableState.projectFilter);
    const fileIds = new Set<unknown>(rows.flatMap((row) => row.projectEntries.map(({ id }) => id.fileId)));
    return projects.selectedRows
      .filter(({ name, path }) => matchesFilter(name, path))
      .map((project) => ({ project, rank: fileIds.has(project.fileId) ? 0 : 1 }))
      .toSorted((left, right) => left.rank - right.rank)
      .map(({ project }) => project);
  });
  const distinctiveOffsets = $derived(findDistinctiveOffsets(allRows?.map(({ summary }) => summary) ?? []));
  const driftCount = $derived(allRows?.filter(hasDrift).length ?? 0);
  let grid: { focusActiveCell: () => void } | undefined = $state();

  const formatShare = (count: number, total: number, noun: string) =>
    `${count < total ? `${count} of ` : ""}${formatCount(total, noun)}`;

  function handleFilterKeyDown(event: KeyboardEvent, field: "serverFilter" | "projectFilter") {
    if (event.key === "Escape") tableState[field] = "";
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    Object.assign(tableState, { rowIndex: 1, columnIndex: 0 });
    grid?.focusActiveCell();
  }
</script>

<section class="grow" aria-label="Servers">
  <h1 class="unseen">Servers</h1>
  <div class="toolbar row">
    <div class="input row">
      <input
        id="filter"
        class="grow"
        aria-label="Filter servers"
        placeholder="Filter servers"
        autocomplete="off"
        spellcheck="false"
        bind:value={tableState.serverFilter}
        onkeydown={(event) => handleFilterKeyDown(event, "serverFilter")}
      />
      <kbd>{formatShortcut("F")}</kbd>
    </div>
    <input
      class="input"
      aria-label="Filter projects"
      placeholder="Filter projects"
      autocomplete="off"
      spellcheck="false"
      bind:value={tableState.projectFilter}
      onkeydown={(event) => handleFilterKeyDown(event, "projectFilter")}
    />
    <label class="row">
      <input type="checkbox" bind:checked={tableState.showsOnlyDrift} />Copies that differ ({driftCount})
    </label>
  </div>
  <div class="status stack"><ScanStatus /></div>
  {#if rows.length > 0}
    <ServerGrid {distinctiveOffsets} {rows} columns={[null, ...columns]} bind:this={grid} />
  {:else if allRows?.length}
    <p class="grow muted">No server matches the filter.</p>
  {:else if allRows && !projects.isScanning}
    <EmptyState
      icon={Server}
      title="No servers found"
      text="Add a server, or a directory that contains your projects."
    >
      <button class="button primary" onclick={() => openAddDialog()}>Paste a server…</button>
    </EmptyState>
  {:else}
    <div class="grow"></div>
  {/if}
  <OtherClients filter={tableState.serverFilter} />
  <footer class="detail row">
    <span class="grow">
      {formatShare(rows.length, allRows?.length ?? 0, "server")},
      {formatShare(columns.length, projects.selectedRows.length, "project")}
    </span>
    <button class="link" onclick={openSearchDirectoriesDialog}>Search directories…</button>
  </footer>
</section>

<style>
  section {
    display: flex;
    flex-direction: column;
  }
  .toolbar {
    padding: 10px 16px;
  }
  .toolbar > .input {
    flex: 0 1 236px;
  }
  #filter {
    padding: 0;
    border: 0;
    outline: 0;
    background: none;
  }
  label {
    flex: none;
    margin-left: 4px;
  }
  .status {
    flex: none;
    padding: 0 16px 10px;
  }
  .status:not(:has(:global(*))) {
    display: none;
  }
  p {
    padding: 16px;
  }
  footer {
    padding: 5px 16px;
    border-top: 1px solid var(--line);
  }
</style>
