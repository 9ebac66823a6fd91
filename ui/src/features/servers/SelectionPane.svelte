<!-- Replaces the editor while several servers are selected. -->
<script lang="ts">
  import PaginatedList from "../../components/PaginatedList.svelte";
  import Menu from "../../components/Menu.svelte";
  import ScopeTag from "../../components/ScopeTag.svelte";
  import { ignoreRepeatedClick } from "../../components/click";
  import { buildContextMenu } from "./menu";
  import RowStatus from "./RowStatus.svelte";
  import { selection } from "./selection.svelte";

  const items = $derived(buildContextMenu(selection.rows));
  /** The items up to the last switch are buttons, and the others are in the menu. */
  const buttonCount = $derived(items.findLastIndex(({ label }) => label.startsWith("Switch")) + 1);
</script>

<section class="grow stack" aria-label="Selected servers">
  <div class="row">
    <h1 class="grow">{selection.rows.length} servers selected</h1>
    <button class="link" onclick={() => selection.clear()}>Clear selection</button>
  </div>
  <div class="row actions">
    {#each items.slice(0, buttonCount) as { label, run }, index (index)}
      <button class="button" onclick={ignoreRepeatedClick(run)}>{label}</button>
    {/each}
    <Menu label="More" items={() => items.slice(buttonCount)}>More</Menu>
  </div>
  <PaginatedList items={selection.rows} size={25}>
    {#snippet children(rows)}
      <ul class="card">
        {#each rows as row, index (index)}
          <li class="row">
            <bdi class="clip">{row.id.name}</bdi>
            <ScopeTag fileId={row.id.fileId} />
            <RowStatus {row} />
          </li>
        {/each}
      </ul>
    {/snippet}
  </PaginatedList>
</section>

<style>
  section {
    gap: 12px;
    padding: 16px 24px 24px;
    overflow-y: auto;
  }
  .actions {
    flex-wrap: wrap;
  }
  ul {
    flex: none;
  }
  bdi {
    font-weight: 500;
  }
</style>
