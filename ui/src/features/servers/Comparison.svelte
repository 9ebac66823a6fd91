<script lang="ts">
  import type { ServerComparison } from "../../bindings/ServerComparison";
  import Callout from "../../components/Callout.svelte";
  import SideBySide from "../../components/SideBySide.svelte";

  const { comparison }: { comparison: ServerComparison } = $props();
  const lines = $derived(
    comparison.fields.map(({ field, project, global, differs }) => ({
      field,
      left: project,
      right: global,
      differs,
    })),
  );
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrollable region must be focusable) -->
<div class="stack" tabindex="0">
  <Callout variant="hint" message={comparison.note} />
  <SideBySide left="Project" right="Global" {lines} />
</div>

<style>
  div {
    gap: 12px;
    padding: 16px var(--end) 16px 24px;
    overflow-y: auto;
    outline-offset: -2px;
  }
</style>
