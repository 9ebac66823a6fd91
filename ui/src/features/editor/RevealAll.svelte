<script lang="ts">
  import { draft } from "../../state/draft.svelte";
  import { findMasks } from "../../utils/text";

  let revealedGeneration = $state<number>();
  const revealed = $derived(revealedGeneration === draft.generation);

  async function toggleSecrets() {
    await draft.applyEdit(revealed ? { kind: "maskAll" } : { kind: "reveal", pointer: null });
    revealedGeneration = revealed ? undefined : draft.generation;
  }
</script>

{#if revealed || findMasks(draft.text).length > 0}
  <button class="link" onclick={toggleSecrets}>{revealed ? "Hide" : "Show"} secrets</button>
{/if}
