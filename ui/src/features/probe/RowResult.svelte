<script lang="ts">
  import Clock from "@lucide/svelte/icons/clock";
  import KeyRound from "@lucide/svelte/icons/key-round";
  import type { ServerProbeSummary } from "../../bindings/ServerProbeSummary";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import { formatCount } from "../../utils/labels";
  import { formatAge, isFresh } from "./age";
  import Spinner from "./Spinner.svelte";

  /** With `isCompact`, the age of the result is only in the tooltip. */
  const { probeResult, isCompact = false }: { probeResult: ServerProbeSummary; isCompact?: boolean } =
    $props();
  const age = $derived(formatAge(probeResult.testedAt));
</script>

{#if probeResult.state === null}
  <span class="muted"><Spinner size={12} />Testing</span>
{:else if probeResult.state === "cancelled"}
  <span class="muted" title="Its last test was cancelled">Cancelled</span>
{:else if probeResult.stale}
  <span class="muted" title="Changed since its last test"><Clock size={12} />Test again</span>
{:else if probeResult.toolsChanged}
  <span style:color="var(--warning)"><StatusIcon variant="warning" size={12} />Tools changed</span>
{:else if probeResult.state === "connected" && !isFresh(probeResult)}
  <span class="muted" title="Tested {age}">
    {formatCount(probeResult.toolCount, "tool")}{isCompact ? "" : ` · ${age}`}
  </span>
{:else if probeResult.state === "connected" && probeResult.hasFindings}
  <span class="muted" title="Connected, but the entry has problems">
    {formatCount(probeResult.toolCount, "tool")}
  </span>
{:else if probeResult.state === "connected"}
  <span style:color="var(--good)">
    <StatusIcon variant="good" size={12} />{formatCount(probeResult.toolCount, "tool")}
  </span>
{:else if probeResult.state === "needs-sign-in"}
  <span class="muted" title="Tested {age}"><KeyRound size={12} />Needs sign-in</span>
{:else}
  <span style:color="var(--error)" title="Tested {age}">
    <StatusIcon variant="error" size={12} />Failed{isCompact || isFresh(probeResult) ? "" : ` ${age}`}
  </span>
{/if}

<style>
  span {
    display: flex;
    flex: none;
    align-items: center;
    gap: 4px;
    margin-left: auto;
    font-size: var(--status-size, 12px);
    white-space: nowrap;
  }
</style>
