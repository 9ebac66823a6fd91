<!-- The filter and the sort menu of the server list, and the files that it cannot list. -->
<script lang="ts">
  import ArrowDownUp from "@lucide/svelte/icons/arrow-down-up";
  import type { FileView } from "../../bindings/FileView";
  import Callout from "../../components/Callout.svelte";
  import Menu from "../../components/Menu.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { formatShortcut } from "../../utils/labels";
  import { buildSortMenu, rowOrder, sortLabels } from "./row_order.svelte";

  type Props = {
    files: FileView[];
    filter: string;
    onfocus: () => void;
    /** Called when a key moves the focus from the filter to the list. */
    onleave: () => void;
  };
  let { files, filter = $bindable(), onfocus, onleave }: Props = $props();

  function handleFilterKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape" && filter) {
      event.preventDefault();
      filter = "";
    }
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    onleave();
  }
</script>

<div class="toolbar row">
  <div class="input row grow">
    <input
      id="filter"
      class="grow"
      aria-label="Filter servers"
      placeholder="Filter servers"
      title="By name, command, scope, status or tool"
      autocomplete="off"
      spellcheck="false"
      bind:value={filter}
      {onfocus}
      onkeydown={handleFilterKeyDown}
    />
    <kbd>{formatShortcut("F")}</kbd>
  </div>
  <Menu label="Sort by: {sortLabels[rowOrder.key]}" items={buildSortMenu}><ArrowDownUp size={14} /></Menu>
</div>
{#each files.filter((file) => file.error) as file (file.id)}
  <div class="broken">
    <Callout variant="error" message="{file.path} is broken, so its servers are not listed.">
      <button class="button small" onclick={() => navigation.showFile(file.id)}>Open the file</button>
    </Callout>
  </div>
{/each}

<style>
  .toolbar {
    flex: none;
    gap: 6px;
    margin: 10px 10px 8px;
  }
  .toolbar > :global(.button) {
    gap: 2px;
    padding: 0 6px 0 8px;
  }
  input {
    padding: 0;
    border: 0;
    outline: 0;
    background: none;
  }
  .broken {
    margin: 0 10px 8px;
  }
</style>
