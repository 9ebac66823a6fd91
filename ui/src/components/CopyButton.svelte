<script lang="ts">
  import Copy from "@lucide/svelte/icons/copy";
  import { toasts } from "../state/toasts.svelte";

  const { text, label }: { text: string; label: string } = $props();

  async function copyText() {
    await navigator.clipboard.writeText(text);
    toasts.show({ title: `Copied ${label}` });
  }
</script>

<button class="icon-button" aria-label="Copy {label}" title="Copy" onclick={copyText}>
  <Copy size={14} />
</button>
