<script lang="ts">
  import type { Snippet } from "svelte";

  const { label, children }: { label: string; children: Snippet } = $props();
</script>

<div class="field">
  <span>{label}</span>
  <div class="stack">{@render children()}</div>
</div>

<style>
  .field {
    display: grid;
    grid-template-columns: 116px minmax(0, 1fr);
  }
  span {
    font-weight: 500;
    line-height: 30px;
  }
  @container (max-width: 600px) {
    .field {
      grid-template-columns: minmax(0, 1fr);
    }
    span {
      padding-bottom: 4px;
      line-height: normal;
    }
  }
</style>
