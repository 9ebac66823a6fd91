<script lang="ts">
  import type { ProbeReport } from "../../bindings/ProbeReport";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { probes } from "../../state/probes.svelte";
  import { formatCount } from "../../utils/labels";
  import { describeOmissions, formatTokenCount, transportNames } from "./labels";

  const { report, isCurrent }: { report: ProbeReport; isCurrent: boolean } = $props();
  const merged = $derived(probes.status?.totals);
  const hasFindings = $derived(report.findings.length > 0);
  const omissions = $derived(merged && describeOmissions(merged));
  const details = $derived([
    report.transport && transportNames[report.transport],
    report.protocol && `revision ${report.protocol}`,
    report.startupMs !== null && `started in ${report.startupMs.toLocaleString("en")} ms`,
  ]);
</script>

<div class="facts">
  <div class="server">
    <h2 class="row">
      <StatusIcon variant={!isCurrent ? "hint" : hasFindings ? "warning" : "good"} />
      <span class="wrap">
        {isCurrent ? "Connected" : "Was connected"}{#if report.serverName}&nbsp;to <bdi>
            {report.serverName}
          </bdi>{/if}
        <bdi class="muted">{report.serverVersion}</bdi>{#if hasFindings}, but the entry has problems{/if}
      </span>
    </h2>
    <p class="detail">{details.filter(Boolean).join(" · ")}</p>
  </div>
  <dl title="The size of the tools' names, descriptions and schemas. Each model counts a little differently.">
    <div>
      <dt class="detail">Estimated context</dt>
      <dd>{formatTokenCount(report.estimatedTokens)}</dd>
    </div>
    {#if merged && merged.activeCount > 1 && merged.connectedCount > 0}
      <div>
        <dt class="detail">
          {merged.connectedCount === merged.activeCount ? "All" : `${merged.connectedCount} of`}
          {merged.activeCount} servers, {formatCount(merged.toolCount, "tool")}
        </dt>
        <dd>
          <button class="link" title="Show all tools" onclick={() => navigation.showView("tools")}>
            {formatTokenCount(merged.estimatedTokens)}
          </button>
        </dd>
        {#if omissions}<dd class="detail">{omissions}</dd>{/if}
      </div>
    {/if}
  </dl>
</div>

<style>
  .facts {
    display: flex;
    flex-wrap: wrap;
    gap: 8px 24px;
    padding: 11px 14px;
    border-radius: 8px;
    background: var(--panel);
  }
  .server {
    flex: 1 1 360px;
    min-width: 0;
  }
  h2 .muted {
    font-weight: 400;
  }
  p,
  dl {
    padding-left: 23px;
  }
  dl {
    display: flex;
    gap: 24px;
  }
  dd:not(.detail) {
    font-weight: 600;
  }
  .link {
    margin-block: -3px;
    font: inherit;
  }
</style>
