<script lang="ts">
  import type { DialogProps } from "../../state/dialogs.svelte";
  import Dialog from "./Dialog.svelte";

  const {
    title,
    text,
    submitLabel,
    closeDialog,
  }: { title: string; text: string; submitLabel: string } & DialogProps<true> = $props();
</script>

<Dialog {title} oncancel={() => closeDialog(null)} onsubmit={() => closeDialog(true)}>
  <p class="muted">{text}</p>
  {#snippet buttons()}
    <button type="button" class="button" data-first onclick={() => closeDialog(null)}>Cancel</button>
    <button type="submit" class="button primary">{submitLabel}</button>
  {/snippet}
</Dialog>
