<script lang="ts">
  import type { ServerRow } from "../../bindings/ServerRow";
  import TokenTotal from "../tools/TokenTotal.svelte";

  type Props = { rows: ServerRow[]; matchCount: number | null; selectedCount: number };
  const { rows, matchCount, selectedCount }: Props = $props();
  const stateSummary = $derived(
    Object.entries({ active: "on", overridden: "overridden", off: "off" })
      .map(([state, label]) => [rows.filter((row) => row.state === state).length, label])
      .filter(([number]) => number)
      .map((pair) => pair.join(" "))
      .join(", "),
  );
</script>

<footer class="detail row">
  <span>{matchCount === null ? stateSummary : `${matchCount} of ${rows.length}`}</span>
  <span class="unseen" aria-live="polite">{selectedCount > 0 ? `${selectedCount} selected` : ""}</span>
  <TokenTotal />
</footer>

<style>
  footer {
    flex-wrap: wrap;
    justify-content: space-between;
    row-gap: 4px;
    padding: 9px 18px;
    border-top: 1px solid var(--line);
  }
</style>
