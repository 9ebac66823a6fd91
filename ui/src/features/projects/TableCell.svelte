<script lang="ts">
  import EqualNot from "@lucide/svelte/icons/equal-not";
  import type { ProjectRow } from "../../bindings/ProjectRow";
  import type { TableRow } from "../../bindings/TableRow";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import { performAction } from "../../state/changes.svelte";
  import { cursorStatuses } from "../../state/cursor_statuses.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { probes } from "../../state/probes.svelte";
  import { workspace } from "../../state/workspace.svelte";
  import RowResult from "../probe/RowResult.svelte";
  import CursorStatus from "../status/CursorStatus.svelte";
  import { selectStatusSource } from "../status/row_status";
  import { findPrimaryEntry, resolveCell } from "./table.svelte";

  /** `project` is `null` in the column of the global file. */
  const { row, project, tabindex }: { row: TableRow; project: ProjectRow | null; tabindex: number } =
    $props();
  const globalFile = $derived(workspace.findScopeFile("global"));
  const fileId = $derived(project ? project.fileId : globalFile?.id);
  const { label, entry, kind } = $derived(resolveCell(row, project, !globalFile?.error));
  const cellName = $derived(`${row.name} in ${project?.name ?? "the global file"}`);
  const ownEntry = $derived(kind === "inherited" ? undefined : entry);
  const source = $derived(ownEntry && selectStatusSource(ownEntry));
  const cursorStatus = $derived(
    ownEntry?.id.on && source === "cursor" && cursorStatuses.getStatus(ownEntry.id),
  );
  const problemCount = $derived(
    ownEntry && source === "problems" ? ownEntry.errorCount + ownEntry.warningCount : 0,
  );
  const differingFields = $derived(
    ownEntry &&
      row.versions[ownEntry.versionIndex]
        ?.flatMap(({ field, isUnknown }) => (isUnknown ? [] : [field]))
        .join(", "),
  );
  const probeResult = $derived(ownEntry && source === "test" && probes.getResult(ownEntry.id));

  function openCell() {
    if (entry) return navigation.showServer(entry.id, undefined, fileId ?? undefined);
    if (!fileId) return;
    const server = findPrimaryEntry(row)?.id;
    if (kind === "absent" && server)
      return performAction({ kind: "copy", servers: [server], to: fileId }, { review: true });
    return navigation.showFile(fileId);
  }
</script>

<button
  class={kind}
  {tabindex}
  aria-label={kind === "absent" ? `${cellName}: ${label}` : undefined}
  title={differingFields ? `Differs in ${differingFields}` : undefined}
  onclick={openCell}
>
  <!-- Most cells are absent, so those have no child elements. -->
  {#if kind !== "absent"}
    <span class="unseen">{cellName}:</span>
    <span class="row">
      <span class="label clip">{label}</span>
      {#if problemCount > 0}
        {const variant = $derived(ownEntry?.errorCount ? "error" : "warning")}
        <span class="row count" style:color="var(--{variant})">
          <StatusIcon {variant} size={12} />{problemCount}
          <span class="unseen">{problemCount === 1 ? "problem" : "problems"}</span>
        </span>
      {/if}
    </span>
    {#if probeResult}
      <span class="result"><RowResult {probeResult} isCompact /></span>
    {:else if cursorStatus && !(cursorStatus === "connected" && differingFields)}
      <span class="result"><CursorStatus status={cursorStatus} /></span>
    {:else if differingFields}
      <span class="row drift">
        <EqualNot size={12} /><span class="unseen">differs in</span>
        <span class="clip">{differingFields}</span>
      </span>
    {/if}
  {/if}
</button>

<style>
  button {
    display: flex;
    flex-direction: column;
    justify-content: center;
    width: 100%;
    height: 100%;
    padding: 0 10px;
    color: var(--muted);
    font-size: 12px;
  }
  button:hover {
    background: var(--hover);
  }
  .row {
    gap: 4px;
    width: 100%;
  }
  .own .label {
    color: var(--accent);
    font-weight: 600;
  }
  .unknown {
    font-style: italic;
  }
  .count {
    width: auto;
    margin-left: auto;
  }
  .drift {
    color: var(--warning);
    font-size: 11px;
  }
  .result {
    --status-size: 11px;
    align-self: start;
  }
  .absent::before {
    content: "–";
  }
  .absent:is(:hover, :focus-visible)::before {
    content: "Copy here…";
  }
</style>
