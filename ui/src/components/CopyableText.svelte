<script lang="ts">
  import CopyButton from "./CopyButton.svelte";

  const { text, label = text }: { text: string; label?: string } = $props();
</script>

<div class="row"><code class="grow wrap">{text}</code><CopyButton {text} {label} /></div>

<style>
  .row {
    gap: 4px;
  }
  code {
    padding: 6px 10px;
    border-radius: 6px;
    background: var(--panel);
    white-space: pre-wrap;
  }
</style>
