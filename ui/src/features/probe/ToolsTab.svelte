<script lang="ts">
  import PlugZap from "@lucide/svelte/icons/plug-zap";
  import { onDestroy } from "svelte";
  import { sendRequest } from "../../api/client";
  import type { Overview } from "../../bindings/Overview";
  import EmptyState from "../../components/EmptyState.svelte";
  import Callout from "../../components/Callout.svelte";
  import { draft } from "../../state/draft.svelte";
  import { createQuery } from "../../state/query.svelte";
  import { probes } from "../../state/probes.svelte";
  import DraftFindings from "../editor/DraftFindings.svelte";
  import { toolSession } from "../call/session.svelte";
  import ToolChangesCallout from "../tools/ToolChangesCallout.svelte";
  import { formatAge, isFresh } from "./age";
  import CapabilityList from "./CapabilityList.svelte";
  import ConnectionError from "./ConnectionError.svelte";
  import ServerInfo from "./ServerInfo.svelte";
  import Spinner from "./Spinner.svelte";

  const { overview }: { overview: Overview } = $props();
  const probe = createQuery(() => {
    void [draft.view, probes.status];
    return sendRequest("getDraftProbe");
  });
  const report = $derived(probe.value?.report);
  const isCurrent = $derived(!!probe.value && !probe.value.stale && isFresh(probe.value));
  // After a failure, a finding that is still in the draft is shown with its fix.
  const fixableFindings = $derived(
    (report?.state === "failed" ? (draft.view?.findings ?? []) : []).filter(
      ({ fix, message }) => fix && report?.findings.some((it) => it.message === message),
    ),
  );
  const isShown = (message: string) =>
    `${report?.message}${report?.next}`.includes(message) ||
    fixableFindings.some((it) => it.message === message);
  const findings = $derived(report?.findings.filter(({ message }) => !isShown(message)) ?? []);
  const awaitsShell = $derived(probes.preparing !== null && overview.environment.state === "reading");

  onDestroy(() => toolSession.close());
</script>

{#if awaitsShell || (probe.value && !report)}
  <div class="waiting stack" role="status">
    <Spinner size={22} />
    <h2>{awaitsShell ? "Waiting for your login shell…" : "Waiting for the server…"}</h2>
    <p class="muted">
      {awaitsShell
        ? "The server gets your shell's variables, as in Cursor."
        : "The first start can take a minute, to download the server."}
    </p>
    <button class="button" onclick={() => probes.cancel()}>Cancel testing</button>
  </div>
{:else if report?.state === "cancelled"}
  <EmptyState icon={PlugZap} title="The test was cancelled" text="The server had not listed its tools yet.">
    <button class="button primary" onclick={() => probes.start("draft")}>Test again</button>
  </EmptyState>
{:else if report}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrollable region must be focusable) -->
  <section class="stack" aria-label="Result of the test" tabindex="0">
    {#if probe.value?.stale}
      <Callout variant="warning" message="The entry or a value that it uses changed after this test.">
        <button class="button small" onclick={() => probes.start("draft")}>Test again</button>
      </Callout>
    {:else if probe.value && !isCurrent}
      <Callout variant="hint" message="Tested {formatAge(probe.value.testedAt)}. This is the saved result.">
        <button class="button small" onclick={() => probes.start("draft")}>Test again</button>
      </Callout>
    {/if}
    {#if probe.value?.changes && draft.view?.target.kind === "server"}
      <ToolChangesCallout server={draft.view.target.server} changes={probe.value.changes} />
    {/if}
    {#if report.state === "connected"}<ServerInfo {report} {isCurrent} />{:else}<ConnectionError
        {report}
        isStale={probe.value?.stale ?? false}
      />{/if}
    {#each findings as { severity, field, message, action }, index (index)}
      <Callout variant={severity} message={field ? `${field}: ${message}` : message} {action} />
    {/each}
    {#if fixableFindings.length > 0}
      <DraftFindings findings={fixableFindings} />
    {/if}
    {#each report.warnings as message, index (index)}<Callout variant="warning" {message} />{/each}
    {#if report.state === "connected"}<CapabilityList {report} />{/if}
  </section>
{:else if probe.value === null}
  <EmptyState
    icon={PlugZap}
    title="Not tested yet"
    text="A test starts or calls the server as Cursor would, and lists its tools. You can then run them here."
  >
    <button class="button primary" onclick={() => probes.start("draft")}>Test this server</button>
  </EmptyState>
{/if}

<style>
  section {
    flex: 1;
    gap: 12px;
    padding: 16px var(--end) 24px 24px;
    overflow-y: auto;
    outline-offset: -2px;
  }
  section > :global(*) {
    flex: none;
  }
  .waiting {
    align-items: center;
    margin: auto;
    padding: 24px 24px 56px;
    text-align: center;
  }
  h2 {
    margin-top: 6px;
    font-size: 16px;
  }
  .waiting button {
    margin-top: 12px;
  }
</style>
