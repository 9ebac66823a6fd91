<!-- Renders `items` in pages of `size`, so that a very long list does not block the page. -->
<script lang="ts" generics="Item">
  import type { Snippet } from "svelte";
  import IncrementalList from "./IncrementalList.svelte";

  const {
    items,
    size = 100,
    children,
  }: { items: Item[]; size?: number; children: Snippet<[Item[]]> } = $props();
  const MIN_BATCH_SIZE = 12;
  /** `size` is greater for smaller items, so a fixed share of it is about one window full. */
  const batchSize = $derived(Math.max(MIN_BATCH_SIZE, Math.ceil(size / 10)));
  let pageCount = $state(1);
  const remainingCount = $derived(items.length - pageCount * size);
</script>

<IncrementalList items={items.slice(0, pageCount * size)} {batchSize} {children} />
{#if remainingCount > 0}
  <button type="button" class="link" onclick={() => pageCount++}>
    Show {Math.min(remainingCount, size)} more of {remainingCount}
  </button>
{/if}

<style>
  button {
    margin: 4px 12px;
  }
</style>
