<script lang="ts">
  import LongText from "./LongText.svelte";
  import PaginatedList from "./PaginatedList.svelte";

  type ComparisonRow = { field: string; left: string | null; right: string | null; differs?: boolean };
  const { left, right, lines }: { left: string; right: string; lines: ComparisonRow[] } = $props();
</script>

<div class="card">
  <PaginatedList items={lines} size={200}>
    {#snippet children(visibleLines)}
      <table>
        <thead>
          <tr><th scope="col">Field</th><th scope="col">{left}</th><th scope="col">{right}</th></tr>
        </thead>
        <tbody>
          {#each visibleLines as line (line)}
            <tr class={{ differs: line.differs }}>
              <th scope="row" class="mono">
                {line.field || "The entry"}{#if line.differs}<span>differs</span>{/if}
              </th>
              {#each [line.left, line.right] as value, side (side)}
                <td class={value === null ? "detail" : "mono"}><LongText text={value ?? "Not set"} /></td>
              {/each}
            </tr>
          {/each}
        </tbody>
      </table>
    {/snippet}
  </PaginatedList>
</div>

<style>
  .card {
    flex: none;
    background: var(--page);
  }
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }
  th,
  td {
    padding: 7px 12px;
    overflow-wrap: anywhere;
    text-align: left;
    vertical-align: baseline;
    white-space: pre-wrap;
  }
  thead th {
    background: var(--panel);
    font-size: 12px;
    font-weight: 600;
  }
  thead th:first-child {
    width: 28%;
  }
  tbody tr {
    border-top: 1px solid var(--line);
  }
  .differs {
    background: var(--warning-soft);
  }
  span {
    display: block;
    color: var(--warning);
    font:
      11px "Inter Variable",
      sans-serif;
  }
</style>
