<!-- A modal panel without a form. A click on the backdrop closes it. -->
<script lang="ts">
  import { onMount, type Snippet } from "svelte";

  type Props = { label: string; variant: "palette" | "page"; onclose: () => void; children: Snippet };
  const { label, variant, onclose, children }: Props = $props();
  let dialog: HTMLDialogElement;

  onMount(() => dialog.showModal());

  /** Restores the focus synchronously, so that the caller can then move it. */
  export function closeOverlay() {
    dialog.close();
    onclose();
  }
</script>

<dialog
  class={variant}
  aria-label={label}
  {onclose}
  onpointerdown={(event) => event.target === dialog && closeOverlay()}
  bind:this={dialog}
>
  {@render children()}
</dialog>

<style>
  dialog {
    max-width: calc(100vw - 48px);
  }
  /* Constant height and no shadow: without a GPU, the blur takes a quarter of a keystroke's time. */
  .palette {
    width: 640px;
    height: min(436px, 100vh - 96px);
    margin-top: clamp(48px, 30vh - 116px, 200px);
  }
  .page {
    width: 1040px;
    height: min(900px, 100vh - 48px);
  }
</style>
