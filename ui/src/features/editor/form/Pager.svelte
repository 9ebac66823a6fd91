<script lang="ts">
  type Props = {
    noun: string;
    start: number;
    pageSize: number;
    rowCount: number;
    onshow: (index: number) => void;
  };
  const { noun, start, pageSize, rowCount, onshow }: Props = $props();
  const end = $derived(Math.min(start + pageSize, rowCount));
  const links = $derived([
    { label: "First", index: 0 },
    { label: "Previous", index: Math.max(start - 1, 0) },
    { label: "Next", index: Math.min(end, rowCount - 1) },
    { label: "Last", index: rowCount - 1 },
  ]);
</script>

<div class="row">
  <span class="detail grow" role="status">{start + 1}–{end} of {rowCount}</span>
  {#each links as { label, index } (label)}
    <!-- Uses `aria-disabled`, because a disabled button loses keyboard focus. -->
    <button
      class="link"
      aria-label="{label} page of {noun}s"
      aria-disabled={start <= index && index < end}
      onclick={() => onshow(index)}
    >
      {label}
    </button>
  {/each}
</div>

<style>
  div {
    min-height: 30px;
  }
  [aria-disabled="true"] {
    color: var(--muted);
    cursor: default;
  }
</style>
