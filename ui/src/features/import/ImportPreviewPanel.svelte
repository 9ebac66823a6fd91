<script lang="ts">
  import type { ImportPreview } from "../../bindings/ImportPreview";
  import type { FileId } from "../../bindings/FileId";
  import Callout from "../../components/Callout.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import SegmentedControl from "../../components/SegmentedControl.svelte";
  import { workspace } from "../../state/workspace.svelte";
  import { formatCount, scopeNames } from "../../utils/labels";
  import ImportRow from "./ImportRow.svelte";
  import { findConflict, type ImportSelection } from "./selection";

  type Props = { parsedImport: ImportPreview; selections: ImportSelection[]; fileId: FileId };
  let { parsedImport, selections = $bindable(), fileId = $bindable() }: Props = $props();

  const files = $derived(workspace.overview?.files ?? []);
  const isMultiple = $derived(parsedImport.servers.length > 1);
  const areAllSelected = $derived(selections.every((selection) => selection.isSelected));
</script>

<div class="row">
  <p class="muted">Found {formatCount(parsedImport.servers.length, "server")} · {parsedImport.source}</p>
  {#if isMultiple}
    <button
      type="button"
      class="link"
      onclick={() =>
        (selections = selections.map((it) =>
          areAllSelected ? { ...it, isSelected: false, onConflict: "skip" } : { ...it, isSelected: true },
        ))}
    >
      Select {areAllSelected ? "none" : "all"}
    </button>
  {/if}
  <span class="grow"></span>
  {#if files.length > 1}
    <SegmentedControl
      label="Add to"
      options={files.map((file) => ({ value: file.id, label: scopeNames[file.scope] }))}
      current={fileId}
      onselect={(value) => (fileId = value)}
    />
  {/if}
</div>
<div class="list">
  <PaginatedList items={parsedImport.servers}>
    {#snippet children(servers)}
      <ul class="card">
        {#each servers as server, index (server)}
          {#if selections[index]}
            <li>
              <ImportRow
                {server}
                {isMultiple}
                {fileId}
                conflict={findConflict(server, fileId)}
                bind:selection={selections[index]}
              />
            </li>
          {/if}
        {/each}
      </ul>
    {/snippet}
  </PaginatedList>
</div>
{#each parsedImport.notes.slice(0, 20) as message, index (index)}<Callout variant="hint" {message} />{/each}

<style>
  .list {
    flex: none;
  }
</style>
