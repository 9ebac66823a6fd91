<!-- A searchable list of a server's tools, prompts and resources. -->
<script lang="ts">
  import type { ProbeReport } from "../../bindings/ProbeReport";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { createMatcher } from "../../utils/lists";
  import CapabilityItem, { type ServerCapability } from "./CapabilityItem.svelte";

  const { report }: { report: ProbeReport } = $props();
  let search = $derived(
    navigation.focusTarget && "toolName" in navigation.focusTarget ? navigation.focusTarget.toolName : "",
  );
  const matchesSearch = $derived(createMatcher(search));

  const lists: [string, ServerCapability[]][] = $derived([
    ["Tools", report.tools],
    ["Prompts", report.prompts],
    ["Resources", report.resources],
  ]);
  const filteredLists = $derived(
    lists
      .map(([title, all]) => ({
        title,
        total: all.length,
        items: [...all.entries()].filter(([, it]) => matchesFilter(it)),
      }))
      .filter(({ items }) => items.length > 0),
  );

  function matchesFilter({ name, description, uri, parameters = [] }: ServerCapability) {
    return matchesSearch(name, description, uri, ...parameters.flatMap((it) => [it.name, it.description]));
  }
</script>

{#if filteredLists.length > 0 || search}
  <input
    class="input"
    aria-label="Search tools"
    placeholder="Search names, descriptions and parameters"
    autocomplete="off"
    spellcheck="false"
    bind:value={search}
    onkeydown={(event) => event.key === "Escape" && (search = "")}
  />
{/if}
{#each filteredLists as { title, total, items } (title)}
  <div class="stack">
    <h2>{title} <span class="muted">{items.length < total ? `${items.length} of ${total}` : total}</span></h2>
    <PaginatedList {items}>
      {#snippet children(visibleItems)}
        <ul class="card">
          <!-- The index is that in the unfiltered list, so that a search keeps a matching tool's call running. -->
          {#each visibleItems as [index, item] (`${index} ${item.name}`)}<CapabilityItem {item} />{/each}
        </ul>
      {/snippet}
    </PaginatedList>
  </div>
{:else}
  {#if search}<p class="muted wrap">Nothing matches “{search}”.</p>{/if}
{/each}

<style>
  span {
    margin-left: 2px;
    font-weight: 400;
  }
</style>
