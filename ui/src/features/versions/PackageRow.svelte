<script lang="ts">
  import type { PackageStatus } from "../../bindings/PackageStatus";
  import type { VersionAction } from "../../bindings/VersionAction";
  import Callout from "../../components/Callout.svelte";
  import ScopeTag from "../../components/ScopeTag.svelte";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import { abbreviateDigest } from "./edits";

  const { status, onaction }: { status: PackageStatus; onaction: (action: VersionAction) => unknown } =
    $props();
  const { name, fileId } = $derived(status.server);
</script>

<li class="stack">
  <div class="row">
    <div class="grow">
      <h3 class="wrap"><bdi>{name}</bdi> <ScopeTag {fileId} /></h3>
      <p class="detail">
        <span class="mono">{status.package} {abbreviateDigest(status.current ?? status.requested)}</span>
        {#if status.canPin}· not pinned{/if}
      </p>
    </div>
    <span class="state row">
      {#if status.latest}
        <span class="wrap">New: <span class="mono">{abbreviateDigest(status.latest)}</span></span>
      {:else if status.state === "up-to-date"}
        {#if !status.deprecation}<StatusIcon variant="good" size={14} />{/if}Up to date
      {:else}
        <span class="muted">{status.state === "unknown" ? "Unknown" : "Not checked"}</span>
      {/if}
    </span>
    {#if status.canPin && status.current}
      <button type="button" class="button" aria-label="Pin {name}" onclick={() => onaction("pin")}>
        Pin
      </button>
    {/if}
    {#if status.latest}
      <button type="button" class="button" aria-label="Update {name}…" onclick={() => onaction("update")}>
        Update…
      </button>
    {/if}
  </div>
  {#if status.deprecation}<Callout variant="warning" message={status.deprecation} />{/if}
  {#if status.reason}
    <Callout variant={status.state === "unknown" ? "warning" : "hint"} message={status.reason} />
  {/if}
</li>

<style>
  li {
    padding: 10px 12px;
  }
  .state {
    gap: 5px;
    max-width: 40%;
  }
</style>
