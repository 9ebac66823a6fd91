<script lang="ts">
  import GripVertical from "@lucide/svelte/icons/grip-vertical";
  import { flushSync } from "svelte";
  import { getNavigationIndex } from "../../../components/keyboard";
  import { joinPointer } from "./pointers";
  import FieldArray, { type FieldArrayProps } from "./FieldArray.svelte";
  import ValueField from "./ValueField.svelte";

  type Props = FieldArrayProps & { items: string[]; onchange: (items: string[]) => void };
  const { label, noun, pointer, items, onchange }: Props = $props();

  /** `index` is the position in `items`. It is `null` for a new row, which is not saved until it is edited. */
  type Row = { value: string; index: number | null };
  const NEW_ROW: Row = { value: "", index: null };

  let newRowPositions = $state.raw<number[]>([]);
  const listRows = $derived(
    newRowPositions.reduce(
      (rows, position) => rows.toSpliced(position, 0, NEW_ROW),
      items.map((value, index): Row => ({ value, index })),
    ),
  );
  const getKey = (row: Row, position: number) => row.index ?? `new-${position}`;

  function updateRows(rows: Row[]) {
    newRowPositions = rows.flatMap(({ index }, position) => (index === null ? [position] : []));
    onchange(rows.filter(({ index }) => index !== null).map(({ value }) => value));
  }

  let list: { focusRow: (index: number, selector: string) => void };
  let dragging = $state.raw<{ index: number; rows: HTMLElement[] } | null>(null);

  const getSiblingRows = (event: Event) => [
    ...((event.target as Element).closest("[role=group]")?.querySelectorAll<HTMLElement>("[data-row]") ?? []),
  ];

  function moveItem(from: number, to: number) {
    flushSync(() => updateRows(listRows.toSpliced(from, 1).toSpliced(to, 0, listRows[from] ?? NEW_ROW)));
  }

  function moveItemByKey(event: KeyboardEvent, index: number, control: string) {
    const to = getNavigationIndex(event, index, listRows.length, "column");
    if (to === null) return;
    moveItem(index, to);
    list.focusRow(to, control);
  }

  function handleDrag({ clientY }: PointerEvent) {
    if (!dragging) return;
    const { index, rows } = dragging;
    // Compare with row midpoints instead of edges, so that rows of unequal height do not flicker.
    const start = Number(rows[0]?.dataset.row);
    const to =
      start +
      rows.filter((row, offset) => {
        const { top, height } = row.getBoundingClientRect();
        return start + offset !== index && top + height / 2 < clientY;
      }).length;
    if (to === index) return;
    moveItem(index, to);
    dragging = { index: to, rows };
    list.focusRow(to, "button");
  }
</script>

<svelte:window
  onpointermove={handleDrag}
  onpointerup={() => (dragging = null)}
  onpointercancel={() => (dragging = null)}
/>

<FieldArray
  {label}
  {noun}
  {pointer}
  items={listRows}
  emptyItem={NEW_ROW}
  {getKey}
  onchange={updateRows}
  bind:this={list}
>
  {#snippet row({ item, index, removeButton, insertRowBelow })}
    <ValueField
      label="{label} {index + 1}"
      pointer={joinPointer(pointer, getKey(item, index))}
      markable
      value={item.value}
      oninput={(value) => updateRows(listRows.with(index, { value, index }))}
      onenter={insertRowBelow}
      onkeydown={(event) => event.altKey && moveItemByKey(event, index, "textarea")}
    >
      {#snippet before()}
        <button
          class={["icon-button", { held: dragging?.index === index }]}
          aria-label="Move {noun} {index + 1} with the arrow keys"
          title="Drag, or press Alt and an arrow key"
          tabindex="-1"
          onkeydown={(event) => moveItemByKey(event, index, "button")}
          onpointerdown={(event) => (dragging = { index, rows: getSiblingRows(event) })}
        >
          <GripVertical size={14} />
        </button>
      {/snippet}
      {#snippet after()}{@render removeButton(index)}{/snippet}
    </ValueField>
  {/snippet}
</FieldArray>

<style>
  button {
    margin: 0 -4px 0 -24px;
    cursor: grab;
    touch-action: none;
  }
  .held {
    background: var(--accent-soft);
    color: var(--accent);
    cursor: grabbing;
  }
</style>
