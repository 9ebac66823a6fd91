<!-- Renders `batchSize` more of `items` after each paint, so that the first frame does not wait for them all. -->
<script lang="ts" generics="Item">
  import type { Snippet } from "svelte";
  import { runAfterPaint } from "../utils/frames";

  type Props = { items: Item[]; batchSize: number; children: Snippet<[Item[]]> };
  const { items, batchSize, children }: Props = $props();
  /** The last value of `items` that was rendered completely. */
  let completedItems = $state.raw<Item[]>([]);
  let batchCount = $state(1);
  // After any change but an append, a rendered item may be at any index, and omitting it would destroy its state.
  const isAppend = $derived(completedItems.every((item, index) => item === items[index]));
  const renderedCount = $derived(isAppend ? completedItems.length + batchCount * batchSize : items.length);
  const isComplete = $derived(renderedCount >= items.length);

  $effect(() => {
    if (isComplete) {
      [completedItems, batchCount] = [items, 1];
      return;
    }
    const nextBatchCount = batchCount + 1;
    return runAfterPaint(() => (batchCount = nextBatchCount));
  });
</script>

{@render children(isComplete ? items : items.slice(0, renderedCount))}
