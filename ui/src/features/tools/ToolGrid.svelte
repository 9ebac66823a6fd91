<!-- The sortable, filterable table of tools. -->
<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import ArrowUp from "@lucide/svelte/icons/arrow-up";
  import type { ToolTable } from "../../bindings/ToolTable";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { createMatcher, groupItems } from "../../utils/lists";
  import { formatAge } from "../probe/age";
  import { formatTokenCount } from "../probe/labels";
  import { annotateRow, comparators, type AnnotatedRow, type SortColumn } from "./rows";

  const columns: [SortColumn, string][] = [
    ["server", "Server"],
    ["name", "Tool"],
    ["notes", "Notes"],
    ["tokens", "Tokens"],
  ];

  const { table }: { table: ToolTable } = $props();
  let filter = $state("");
  let sort = $state.raw<{ column: SortColumn; isDescending: boolean }>({
    column: "server",
    isDescending: false,
  });

  const servers = $derived(new Map(table.servers.map((server) => [server.id.name, server])));
  const rows = $derived(table.tools.map(annotateRow));
  const sortedRows = $derived.by(() => {
    const [compare, sign] = [comparators[sort.column], sort.isDescending ? -1 : 1];
    return rows.toSorted((a, b) => sign * compare(a, b));
  });
  const filteredRows = $derived.by(() => {
    if (!filter) return sortedRows;
    const matches = createMatcher(filter);
    return sortedRows.filter(({ tool, notes }) =>
      matches(tool.server, tool.name, tool.summary, ...notes.map((note) => note.text)),
    );
  });
  const allowlistSummary = $derived(
    {
      set: `“Runs without asking” comes from ${table.allowlistFiles.join(" and ")}.`,
      "not-set": "No permissions.json has an allowlist, so Cursor's settings decide which tools ask first.",
      unknown: "A permissions.json cannot be read, so more tools may run without asking.",
    }[table.allowlistState],
  );
  const SortIcon = $derived(sort.isDescending ? ArrowDown : ArrowUp);

  function sortBy(column: SortColumn) {
    const isDescending = column === sort.column ? !sort.isDescending : ["notes", "tokens"].includes(column);
    sort = { column, isDescending };
  }

  /** Rows share their server's cell only in the order by server. */
  const groupRows = (visibleRows: AnnotatedRow[]) => [
    ...groupItems(visibleRows, (row) => (sort.column === "server" ? row.tool.server : row.index)).values(),
  ];
</script>

<div class="row">
  <input
    class="input grow"
    aria-label="Filter tools"
    placeholder="Filter by server, name, description or note"
    autocomplete="off"
    spellcheck="false"
    bind:value={filter}
    onkeydown={(event) => event.key === "Escape" && (filter = "")}
  />
  <span class="detail" role="status">{filter ? `${filteredRows.length} of ${rows.length}` : ""}</span>
</div>
<PaginatedList items={filteredRows} size={30}>
  {#snippet children(visibleRows)}
    <div class="card">
      <table aria-label="Tools">
        <thead>
          <tr>
            {#each columns as [column, title] (column)}
              {const direction = $derived(sort.isDescending ? "descending" : "ascending")}
              <th scope="col" class={column} aria-sort={sort.column === column ? direction : undefined}>
                <button onclick={() => sortBy(column)}>
                  {title}{#if sort.column === column}<SortIcon size={12} />{/if}
                </button>
              </th>
            {/each}
          </tr>
        </thead>
        <tbody>
          {#each groupRows(visibleRows) as group, groupIndex (groupIndex)}
            {#each group as { tool, notes }, rowIndex (rowIndex)}
              {const server = $derived(servers.get(tool.server))}
              <tr>
                {#if rowIndex === 0 && server}
                  <td rowspan={group.length}>
                    <button class="link" onclick={() => navigation.showServer(server.id)}>
                      <bdi class="clip">{tool.server}</bdi>
                    </button>
                    <p class="detail">Tested {formatAge(server.testedAt)}</p>
                    {#if sort.column === "server"}
                      <p class="detail">{formatTokenCount(server.estimatedTokens)}</p>
                    {/if}
                  </td>
                {/if}
                <td>
                  <p class="name mono clip" title={tool.name}><bdi>{tool.name}</bdi></p>
                  <p class="detail clip" title={tool.summary}>{tool.summary}</p>
                </td>
                <td>
                  {#each notes as { text, isWarning } (text)}
                    <span class={["note wrap", { warning: isWarning }]}>{text}</span>
                  {/each}
                </td>
                <td class="tokens">{tool.estimatedTokens.toLocaleString("en")}</td>
              </tr>
            {/each}
          {:else}
            <tr><td colspan={columns.length} class="muted wrap">Nothing matches “{filter}”.</td></tr>
          {/each}
        </tbody>
      </table>
    </div>
  {/snippet}
</PaginatedList>
<p class="detail">
  Tokens are estimates. “Read-only” and “Destructive” are the server's own claims. {allowlistSummary}
</p>

<style>
  .card {
    flex: none;
  }
  [role="status"]:empty {
    margin-left: -8px;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }
  th {
    padding: 0;
    background: var(--panel);
  }
  th button {
    display: flex;
    align-items: center;
    gap: 4px;
    width: 100%;
    padding: 6px 12px;
    color: var(--muted);
    font-size: 12px;
    font-weight: 500;
    outline-offset: -2px;
  }
  th button:hover,
  [aria-sort] button {
    color: var(--text);
  }
  th.server {
    width: 21%;
  }
  th.notes {
    width: 29%;
  }
  th.tokens {
    width: 88px;
  }
  th.tokens button {
    justify-content: end;
  }
  td {
    padding: 6px 12px;
    border-top: 1px solid var(--line);
    vertical-align: top;
  }
  td.tokens {
    font-variant-numeric: tabular-nums;
    text-align: end;
  }
  .link {
    display: flex;
    max-width: 100%;
    margin-block: -3px;
    font-size: 13px;
    font-weight: 600;
  }
  p.name {
    font-weight: 600;
  }
  .note {
    display: inline-block;
    margin: 1px 4px 1px 0;
    padding: 0 6px;
    border-radius: 4px;
    background: var(--hover);
    font-size: 11px;
  }
  .warning {
    background: var(--warning-soft);
    color: var(--warning);
  }
</style>
