<script lang="ts">
  import { sendRequest } from "../../api/client";
  import type { ImportSource } from "../../bindings/ImportSource";
  import type { ClientView } from "../../bindings/ClientView";
  import { formatCount } from "../../utils/labels";

  type Props = {
    preloadedClients?: ClientView[];
    hasInitialFocus: boolean;
    onchoose: (source: ImportSource) => unknown;
  };
  const { preloadedClients, hasInitialFocus, onchoose }: Props = $props();

  async function chooseFile() {
    const id = await sendRequest("chooseImportFile");
    if (id !== null) onchoose({ kind: "file", id });
  }
</script>

<div class="row">
  <h3 class="grow">Import from another client</h3>
  <button type="button" class="link" onclick={chooseFile}>Choose a file…</button>
</div>
{#await preloadedClients ?? sendRequest("listClients") then clients}
  {#if clients.length === 0}
    <p class="detail">No other client on this machine has a server.</p>
  {:else}
    <ul class="card">
      {#each clients as { id, client, path, serverCount, error } (id)}
        <li>
          <button
            type="button"
            class="row"
            data-first={hasInitialFocus || undefined}
            onclick={() => onchoose({ kind: "file", id })}
          >
            <strong>{client}</strong>
            <code class="clip muted grow" title={path}>{path}</code>
            <span class="detail">{error ? "Cannot be read" : formatCount(serverCount, "server")}</span>
          </button>
        </li>
      {/each}
    </ul>
  {/if}
{/await}

<style>
  h3,
  strong {
    flex: none;
    font-size: 13px;
    font-weight: 600;
  }
  div {
    margin: 4px 0 -4px;
  }
  .card > li {
    padding: 0;
  }
  li button {
    width: 100%;
    padding: 9px 14px;
    outline-offset: -2px;
  }
  li button:hover {
    background: var(--hover);
  }
  code {
    font-size: 11px;
  }
</style>
