<script lang="ts">
  import type { ServerId } from "../../bindings/ServerId";
  import { navigation } from "../../state/navigation.svelte";
  import { getServerKey } from "../../utils/server_id";

  const { servers }: { servers: ServerId[] } = $props();
  const MAX_VISIBLE_SERVERS = 5;
</script>

{#if servers.length > 0}
  <span class="row detail">
    for
    {#each servers.slice(0, MAX_VISIBLE_SERVERS) as server (getServerKey(server))}
      <button type="button" class="link" onclick={() => navigation.showServer(server)}>
        <bdi class="clip">{server.name}</bdi>
      </button>
    {/each}
    {#if servers.length > MAX_VISIBLE_SERVERS}and {servers.length - MAX_VISIBLE_SERVERS} more{/if}
  </span>
{/if}

<style>
  span {
    flex-wrap: wrap;
    gap: 0 6px;
  }
  button:has(+ button)::after {
    content: "," / "";
    margin-left: -4px;
    color: var(--muted);
  }
  button {
    max-width: 200px;
  }
</style>
