<!-- An input for a value that may be a secret, including a pasted multiline key. -->
<script lang="ts">
  import type { HTMLInputAttributes } from "svelte/elements";

  type Props = Omit<HTMLInputAttributes, "value"> & { value: string; secret?: boolean };
  let { value = $bindable(), secret = true, ...attributes }: Props = $props();
  let isRevealed = $state(false);

  // A single-line input would strip the line breaks.
  function handlePaste(event: ClipboardEvent) {
    const pasted = event.clipboardData?.getData("text/plain") ?? "";
    if (!pasted.trim().includes("\n")) return;
    event.preventDefault();
    value = pasted;
  }
</script>

<div class="row">
  {#if value.includes("\n")}
    <span class="grow">Pasted {value.trim().split("\n").length} lines.</span>
    <button type="button" class="link" onclick={() => (value = "")}>Clear</button>
  {:else}
    <input
      {...attributes}
      class="input mono grow"
      type={secret && !isRevealed ? "password" : "text"}
      autocomplete="off"
      spellcheck="false"
      bind:value
      onpaste={handlePaste}
    />
    {#if secret}
      <button type="button" class="link" onclick={() => (isRevealed = !isRevealed)}>
        {isRevealed ? "Hide" : "Show"}
      </button>
    {/if}
  {/if}
</div>
