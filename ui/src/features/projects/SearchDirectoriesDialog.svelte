<script lang="ts">
  import Dialog from "../../components/dialogs/Dialog.svelte";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import SearchDirectoryList from "./SearchDirectoryList.svelte";

  const { closeDialog }: DialogProps<never> = $props();
</script>

<Dialog title="Search directories" oncancel={() => closeDialog(null)} onsubmit={() => closeDialog(null)}>
  <SearchDirectoryList />
  {#snippet buttons()}<button type="submit" class="button primary">Done</button>{/snippet}
</Dialog>
