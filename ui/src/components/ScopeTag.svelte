<script lang="ts">
  import type { FileId } from "../bindings/FileId";
  import { scopeNames } from "../utils/labels";
  import { workspace } from "../state/workspace.svelte";

  const { fileId }: { fileId: FileId } = $props();
  const scope = $derived(workspace.getScope(fileId));
</script>

<span class={scope}>{scope && scopeNames[scope]}</span>

<style>
  span {
    flex: none;
    padding: 0 5px;
    border: 1px solid var(--edge);
    border-radius: 4px;
    color: var(--muted);
    font-size: 11px;
    font-weight: 400;
    line-height: 15px;
  }
  .project {
    border-color: color-mix(in srgb, var(--accent) 45%, transparent);
    color: var(--accent);
  }
</style>
