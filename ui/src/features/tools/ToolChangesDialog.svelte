<script lang="ts">
  import type { ServerId } from "../../bindings/ServerId";
  import type { ToolChanges } from "../../bindings/ToolChanges";
  import Dialog from "../../components/dialogs/Dialog.svelte";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import ToolComparisonView from "./ToolComparisonView.svelte";

  const { server, changes, closeDialog }: { server: ServerId; changes: ToolChanges } & DialogProps<true> =
    $props();
</script>

<Dialog
  title="The tools of {server.name} changed"
  wide
  oncancel={() => closeDialog(null)}
  onsubmit={() => closeDialog(true)}
>
  <p class="muted">
    The model reads this text and may follow it. If you do not trust a change, switch the server off.
  </p>
  <ToolComparisonView comparison={changes.comparison} />
  {#snippet buttons()}
    <button type="button" class="button" data-first onclick={() => closeDialog(null)}>Close</button>
    <button type="submit" class="button primary">Accept changes</button>
  {/snippet}
</Dialog>
