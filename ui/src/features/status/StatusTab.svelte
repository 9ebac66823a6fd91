<script lang="ts">
  import { sendRequest } from "../../api/client";
  import { ignoreNotFound } from "../../api/errors";
  import type { ServerRow } from "../../bindings/ServerRow";
  import type { ServerStatus } from "../../bindings/ServerStatus";
  import Callout from "../../components/Callout.svelte";
  import ErrorCallout from "../../components/ErrorCallout.svelte";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import { cursorStatuses } from "../../state/cursor_statuses.svelte";
  import { draft } from "../../state/draft.svelte";
  import { probes } from "../../state/probes.svelte";
  import { createQuery } from "../../state/query.svelte";
  import { formatCount } from "../../utils/labels";
  import { formatAge, isFresh } from "../probe/age";
  import ReaderVerdicts from "../readers/ReaderVerdicts.svelte";
  import { explainStatus } from "./explanation";
  import { approvalLabels, statusLabels, switchLabels, type StatusLabel } from "./labels";
  import ServerLog from "./ServerLog.svelte";
  import StatusVerdict from "./StatusVerdict.svelte";

  const { row }: { row: ServerRow } = $props();
  const details = createQuery(() => {
    void cursorStatuses.rows;
    return sendRequest("getStatusDetails", { server: row.id }).catch(ignoreNotFound);
  });
  const probe = createQuery(() => {
    void [draft.view, probes.status];
    return sendRequest("getDraftProbe");
  });
  const report = $derived((!probe.value?.stale && probe.value?.report) || null);
  const isReportFresh = $derived(!!probe.value && isFresh(probe.value));
  // An old success says nothing about the present, whereas a failure stands until a test passes.
  const conclusiveReport = $derived(isReportFresh || report?.state === "failed" ? report : null);
  const findings = $derived(
    ["error", "warning"].flatMap((level) => draft.view?.findings.filter((it) => it.severity === level) ?? []),
  );

  const fileLabel: StatusLabel = $derived.by(() => {
    const problemCount = row.errorCount + row.warningCount;
    const state = { active: "On", off: "Off", overridden: "On, but overridden by the project's" }[row.state];
    if (problemCount === 0) return { text: state, variant: row.state === "active" ? "good" : "hint" };
    const variant = row.errorCount > 0 ? "error" : "warning";
    return { text: `${state}, with ${formatCount(problemCount, "problem")}`, variant };
  });
  const testLabel: StatusLabel = $derived.by(() => {
    if (probe.value && !probe.value.report) return { text: "Testing…", variant: "hint" };
    if (probe.value?.stale) return { text: "Changed since its last test", variant: "hint" };
    if (report?.state === "cancelled") return { text: "Cancelled", variant: "hint" };
    const age = isReportFresh ? "" : ` ${formatAge(probe.value?.testedAt ?? null)}`;
    if (report?.state === "failed") return { text: `Failed${age}`, variant: "error" };
    if (report?.state === "needs-sign-in")
      return { text: `Answered${age}, but needs sign-in`, variant: "hint" };
    if (report?.state !== "connected") return { text: "Not tested yet", variant: "hint" };
    const tools = formatCount(report.tools.length, "tool");
    if (!isReportFresh) return { text: `Passed${age}, with ${tools}`, variant: "hint" };
    return { text: `Connected, with ${tools}`, variant: "good" };
  });

  function getLogLabel({ status, time }: ServerStatus): StatusLabel {
    if (!time) return { text: "No result", variant: "hint" };
    const isFromLog = ["connected", "failed", "tools-rejected", "needs-sign-in"].includes(status);
    return { text: time.local, variant: isFromLog ? statusLabels[status].variant : "hint" };
  }
</script>

{#snippet fact(name: string, { text, variant }: StatusLabel, detail?: string | null)}
  <dt class="muted">{name}</dt>
  <dd class="row">
    <StatusIcon {variant} size={13} />
    <span>{text}</span>
    {#if detail}<code class="clip muted" title={detail}>{detail}</code>{/if}
  </dd>
{/snippet}

{#if details.value}
  {const { cursor, log, logError } = $derived(details.value)}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrollable region must be focusable) -->
  <section class="stack" aria-label="Status in Cursor" tabindex="0">
    {#if draft.dirty}
      <Callout variant="warning" message="Cursor sees your changes only after you save them." />
    {/if}
    <StatusVerdict
      explanation={explainStatus({ server: row.id, cursor, findings, report: conclusiveReport })}
    />
    <dl>
      {@render fact("In the file", fileLabel)}
      {@render fact("Cursor's switch", switchLabels[cursor.switch])}
      {@render fact("Approval", approvalLabels[cursor.approval])}
      {@render fact("Last log entry", getLogLabel(cursor), cursor.time && log?.lastResult)}
      {@render fact("Test", testLabel)}
    </dl>
    {#if log}<ServerLog {log} />{:else if logError}<ErrorCallout error={logError} />{/if}
    <div class="stack">
      <h2>Programs that read this file</h2>
      <ReaderVerdicts reports={cursor.readers} />
    </div>
  </section>
{/if}

<style>
  section {
    flex: 1;
    gap: 14px;
    padding: 16px var(--end) 24px 24px;
    overflow-y: auto;
    outline-offset: -2px;
  }
  section > :global(*),
  dd > :global(svg) {
    flex: none;
  }
  dl {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: 6px 20px;
    margin: 0;
  }
  dd {
    gap: 6px;
    margin: 0;
  }
  code {
    flex: 1;
    font-size: 11px;
  }
</style>
