<!-- What each program that reads mcp.json does with one entry. -->
<script lang="ts">
  import type { Reader } from "../../bindings/Reader";
  import type { ReaderReports } from "../../bindings/ReaderReports";
  import type { ReaderVerdict } from "../../bindings/ReaderVerdict";
  import GradeLabel from "../../components/GradeLabel.svelte";
  import InlineCodeText from "../../components/InlineCodeText.svelte";
  import StatusIcon, { type StatusVariant } from "../../components/StatusIcon.svelte";

  const { reports }: { reports: ReaderReports } = $props();
  const readerLabels: Record<Reader, string> = { desktop: "Desktop app", cli: "Cursor CLI", grok: "grok" };
  const verdicts: Record<ReaderVerdict, { label: string; variant: StatusVariant }> = {
    loads: { label: "Loads", variant: "good" },
    unknown: { label: "Unknown", variant: "hint" },
    degraded: { label: "Loads in part", variant: "warning" },
    skipped: { label: "Skipped", variant: "error" },
  };
</script>

<div class="card">
  <table aria-label="Programs that read this file">
    <tbody>
      {#each reports as { reader, verdict, notes } (reader)}
        <tr>
          <th scope="row">{readerLabels[reader]}</th>
          <td class="verdict">
            <span><StatusIcon variant={verdicts[verdict].variant} size={14} />{verdicts[verdict].label}</span>
          </td>
          <td class="notes">
            {#each notes as note (note)}
              <p class="wrap">
                <InlineCodeText text={note.message} />
                {#if note.grade}<GradeLabel grade={note.grade} />{/if}
              </p>
            {/each}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
  .card {
    flex: none;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }
  tr + tr {
    border-top: 1px solid var(--line);
  }
  th,
  td {
    padding: 7px 0 7px 10px;
    font-weight: normal;
    text-align: left;
    vertical-align: top;
  }
  th {
    width: 96px;
  }
  .verdict {
    width: 118px;
  }
  .verdict span {
    display: flex;
    align-items: center;
    gap: 5px;
  }
  .notes {
    padding-right: 10px;
    font-size: 12px;
  }
</style>
