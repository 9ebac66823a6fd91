<script lang="ts">
  import type { KeyValueRow } from "../../../bindings/KeyValueRow";
  import { joinPointer } from "./pointers";
  import FieldArray, { type FieldArrayProps } from "./FieldArray.svelte";
  import ValueField from "./ValueField.svelte";

  type Props = FieldArrayProps & { pairs: KeyValueRow[]; onchange: (pairs: KeyValueRow[]) => void };
  const { label, noun, pointer, pairs, onchange }: Props = $props();
  const maxKeyLength = $derived(pairs.reduce((max, { key }) => Math.max(max, key.length), 0));
</script>

<FieldArray
  {label}
  {noun}
  {pointer}
  items={pairs}
  emptyItem={{ key: "", value: "" }}
  getKey={({ key }) => key}
  {onchange}
>
  {#snippet row({ item, index, removeButton, insertRowBelow })}
    <ValueField
      label="Value of {item.key || `${noun} ${index + 1}`}"
      pointer={joinPointer(pointer, item.key)}
      placeholder="Value"
      markable
      value={item.value}
      oninput={(value) => onchange(pairs.with(index, { ...item, value }))}
      onenter={insertRowBelow}
    >
      {#snippet before()}
        <input
          class="input mono clip"
          aria-label="Name of {noun} {index + 1}"
          placeholder="Name"
          title={item.key}
          autocomplete="off"
          autocapitalize="off"
          spellcheck="false"
          style:--longest={maxKeyLength}
          bind:value={() => item.key, (key) => onchange(pairs.with(index, { ...item, key }))}
        />
      {/snippet}
      {#snippet after()}{@render removeButton(index)}{/snippet}
    </ValueField>
  {/snippet}
</FieldArray>

<style>
  input {
    flex: none;
    width: clamp(30%, var(--longest) * 1ch + 24px, 42%);
    margin-right: 2px;
  }
</style>
