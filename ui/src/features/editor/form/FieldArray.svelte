<!-- A field with a variable number of rows. Handles pagination, insertion, removal and focus. -->
<script lang="ts" module>
  export type FieldArrayProps = { label: string; noun: string; pointer: string };
</script>

<script lang="ts" generics="Item">
  import Plus from "@lucide/svelte/icons/plus";
  import X from "@lucide/svelte/icons/x";
  import { flushSync, untrack, type Snippet } from "svelte";
  import Callout from "../../../components/Callout.svelte";
  import DraftFindings from "../DraftFindings.svelte";
  import { navigation } from "../../../state/navigation.svelte";
  import { draft } from "../../../state/draft.svelte";
  import { formatCount } from "../../../utils/labels";
  import Field from "./Field.svelte";
  import Pager from "./Pager.svelte";
  import { joinPointer } from "./pointers";

  /** The number of rows per page. Rendering one row takes about 2 ms. */
  const PAGE_SIZE = 50;

  type Props = FieldArrayProps & {
    items: Item[];
    emptyItem: Item;
    getKey: (item: Item, index: number) => string | number;
    onchange: (items: Item[]) => void;
    row: Snippet<
      [{ item: Item; index: number; removeButton: Snippet<[number]>; insertRowBelow: () => void }]
    >;
  };
  const { label, noun, pointer, items, emptyItem, getKey, onchange, row }: Props = $props();
  let group: HTMLElement;

  const getPointer = (item: Item, index: number) => joinPointer(pointer, getKey(item, index));

  /** The index of a row on the visible page. */
  let visibleIndex = $state(
    untrack(() => {
      const target =
        navigation.focusTarget && "pointer" in navigation.focusTarget ? navigation.focusTarget.pointer : null;
      return target ? items.findIndex((item, index) => getPointer(item, index) === target) : 0;
    }),
  );
  const start = $derived(
    Math.floor(Math.max(0, Math.min(visibleIndex, items.length - 1)) / PAGE_SIZE) * PAGE_SIZE,
  );
  const hiddenFindingIndexes = $derived.by(() => {
    const findingPointers = new Set(draft.view?.findings.map((finding) => finding.pointer));
    const isOutsidePage = (index: number) => index < start || index >= start + PAGE_SIZE;
    return items.flatMap((item, index) =>
      isOutsidePage(index) && findingPointers.has(getPointer(item, index)) ? [index] : [],
    );
  });
  const nextFindingIndex = $derived(
    hiddenFindingIndexes.find((index) => index > start) ?? hiddenFindingIndexes[0],
  );

  export function focusRow(index: number, selector = "input, textarea, .link") {
    flushSync(() => (visibleIndex = index));
    group.children[Math.max(index, 0) - start]?.querySelector<HTMLElement>(selector)?.focus();
  }

  function updateItems(next: Item[], focusIndex: number) {
    // Render synchronously, so that the next keystroke goes to the newly focused row.
    flushSync(() => onchange(next));
    focusRow(focusIndex);
  }

  const insertRow = (index: number) => updateItems(items.toSpliced(index, 0, emptyItem), index);
  const removeRow = (index: number) =>
    updateItems(items.toSpliced(index, 1), Math.min(index, items.length - 2));
</script>

{#snippet removeButton(index: number)}
  <button
    class="icon-button"
    aria-label="Remove {noun} {index + 1}"
    title="Remove"
    onclick={() => removeRow(index)}
  >
    <X size={14} />
  </button>
{/snippet}

<Field {label}>
  {#if items.length > PAGE_SIZE}
    <Pager
      {noun}
      {start}
      pageSize={PAGE_SIZE}
      rowCount={items.length}
      onshow={(index) => (visibleIndex = index)}
    />
  {/if}
  {#if nextFindingIndex !== undefined}
    <Callout
      variant="warning"
      message="Other pages have {formatCount(hiddenFindingIndexes.length, noun)} with a problem."
    >
      <button class="button small" onclick={() => focusRow(nextFindingIndex)}>
        Show {noun}
        {nextFindingIndex + 1}
      </button>
    </Callout>
  {/if}
  <div class="stack" role="group" aria-label={label} bind:this={group}>
    {#each items.slice(start, start + PAGE_SIZE) as item, offset (start + offset)}
      {const index = $derived(start + offset)}
      <div class="stack" data-row={index}>
        {@render row({ item, index, removeButton, insertRowBelow: () => insertRow(index + 1) })}
      </div>
    {/each}
    <div class="add">
      <button class="link" onclick={() => insertRow(items.length)}><Plus size={13} />Add {noun}</button>
    </div>
  </div>
  <DraftFindings findings={draft.view?.findings.filter((finding) => finding.pointer === pointer) ?? []} />
</Field>

<style>
  .add {
    display: flex;
    margin: -3px 0;
  }
  .add:first-child {
    margin-top: 3px;
  }
</style>
