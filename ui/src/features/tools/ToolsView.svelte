<script lang="ts">
  import { sendRequest } from "../../api/client";
  import type { Overview } from "../../bindings/Overview";
  import Callout from "../../components/Callout.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import Page from "../../layout/Page.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { probes } from "../../state/probes.svelte";
  import { createQuery } from "../../state/query.svelte";
  import { formatCount } from "../../utils/labels";
  import { formatTokenCount } from "../probe/labels";
  import AllowlistIssues from "./AllowlistIssues.svelte";
  import OmittedServers from "./OmittedServers.svelte";
  import ToolChangesCallout from "./ToolChangesCallout.svelte";
  import ToolGrid from "./ToolGrid.svelte";

  const { overview }: { overview: Overview } = $props();
  const query = createQuery(() => {
    void probes.status;
    return sendRequest("getToolTable");
  });
  const table = $derived(query.value);
  const summary = $derived.by(() => {
    if (!table) return "Loading…";
    const listed = table.servers.filter(({ state }) => state === "listed");
    const servers = formatCount(
      table.servers.length,
      overview.allProjects ? "global server" : "active server",
    );
    if (listed.length === 0) return servers;
    const tokens = formatTokenCount(listed.reduce((sum, server) => sum + server.estimatedTokens, 0));
    const share = listed.length < table.servers.length ? `${listed.length} of ` : "";
    return `${formatCount(table.tools.length, "tool")} from ${share}${servers} · ${tokens} of context`;
  });
  const changedServers = $derived(
    table?.servers.flatMap(({ id, changes }) => (changes ? [{ server: id, changes }] : [])) ?? [],
  );
</script>

<Page title="All tools" {summary}>
  {#snippet actions()}
    <button class="button" onclick={() => navigation.showView("servers")}>Back to servers</button>
  {/snippet}
  {#each overview.files.filter((file) => file.error) as { id, path } (id)}
    <Callout variant="error" message="{path} cannot be read, so its servers are not counted.">
      <button class="button small" onclick={() => navigation.showFile(id)}>Open the file</button>
    </Callout>
  {/each}
  {#if table}
    <PaginatedList items={changedServers} size={5}>
      {#snippet children(items)}
        {#each items as { server, changes } (server.name)}<ToolChangesCallout {server} {changes} />{/each}
      {/snippet}
    </PaginatedList>
    <OmittedServers servers={table.servers} />
    <AllowlistIssues issues={table.allowlistIssues} />
    {#if table.tools.length > 0}<ToolGrid {table} />{/if}
  {/if}
</Page>
