<script lang="ts">
  import { sendRequest } from "../../api/client";
  import { toErrorView } from "../../api/errors";
  import type { ErrorView } from "../../bindings/ErrorView";
  import ErrorCallout from "../../components/ErrorCallout.svelte";
  import { projects } from "../../state/projects.svelte";
  import { formatCount } from "../../utils/labels";

  const directories = $derived(projects.list?.searchDirectories ?? []);
  let error = $state.raw<ErrorView | null>(null);
  let addButton: HTMLElement | undefined = $state();

  void projects.scanOnce();

  async function updateDirectories(request: Promise<unknown>) {
    error = await request.then(() => null, toErrorView);
    await projects.refresh();
    addButton?.focus();
  }
</script>

<p class="detail">
  Every directory with a <code>.cursor/mcp.json</code> inside these is listed as a project. Projects that you opened
  here or in Cursor are listed too.
</p>
{#if directories.length > 0}
  <ul class="card">
    {#each directories as { id, path } (id)}
      <li class="row">
        <code class="grow wrap">{path}</code>
        <button
          type="button"
          class="button small"
          aria-label="Remove {path}"
          title="Stop searching this directory. Its files stay as they are"
          onclick={() => updateDirectories(sendRequest("removeSearchDirectory", { directoryId: id }))}
        >
          Remove
        </button>
      </li>
    {/each}
  </ul>
{/if}
{#each [...(error ? [error] : []), ...(projects.list?.errors ?? [])] as item (item)}
  <ErrorCallout error={item} />
{/each}
<div class="row">
  <p class="detail grow" role="status">
    {formatCount(projects.list?.projects.length ?? 0, "known project")}{projects.isScanning ? " so far…" : ""}
  </p>
  <button
    type="button"
    class="button"
    data-first
    bind:this={addButton}
    onclick={() => updateDirectories(sendRequest("addSearchDirectory"))}
  >
    Add directory…
  </button>
</div>

<style>
  ul {
    flex: none;
  }
</style>
