<!-- A paginated list in a card. `children` renders the `li` of an item. -->
<script lang="ts" generics="Item">
  import type { Snippet } from "svelte";
  import { assignKeys } from "../utils/lists";
  import PaginatedList from "./PaginatedList.svelte";

  type Props = {
    items: Item[];
    getKey: (item: Item) => string;
    pageSize?: number;
    label?: string;
    children: Snippet<[Item]>;
  };
  const { items, getKey, pageSize, label, children: listItem }: Props = $props();
</script>

<PaginatedList {items} size={pageSize}>
  {#snippet children(visibleItems)}
    <ul class="card" aria-label={label}>
      {#each assignKeys(visibleItems, getKey) as { item, key } (key)}{@render listItem(item)}{/each}
    </ul>
  {/snippet}
</PaginatedList>

<style>
  ul {
    flex: none;
  }
</style>
