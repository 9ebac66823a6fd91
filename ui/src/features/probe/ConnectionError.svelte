<!-- The report of a probe that failed or requires sign-in: cause, help and stderr. -->
<script lang="ts">
  import KeyRound from "@lucide/svelte/icons/key-round";
  import type { ProbeReport } from "../../bindings/ProbeReport";
  import CopyableText from "../../components/CopyableText.svelte";
  import CopyButton from "../../components/CopyButton.svelte";
  import GradedText from "../../components/GradedText.svelte";
  import InlineCodeText from "../../components/InlineCodeText.svelte";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import SuggestedActionButton from "../../components/SuggestedActionButton.svelte";
  import { draft } from "../../state/draft.svelte";

  const { report, isStale }: { report: ProbeReport; isStale: boolean } = $props();
  const diagnosis = $derived(report.diagnosis);
  const fix = $derived(isStale ? null : diagnosis?.fix);
  const failed = $derived(report.state === "failed");
  const callbacks = $derived(report.oauth && "callbacks" in report.oauth ? report.oauth.callbacks : []);
  const scopes = $derived(report.oauth?.case === "needs-auth-block" ? report.oauth.scopes : []);
</script>

<div class={["verdict stack", { failed }]}>
  <h2 class="row">
    {#if failed}<StatusIcon variant="error" />The test failed{:else}<KeyRound size={15} />Needs sign-in{/if}
  </h2>
  {#if diagnosis}
    <p class="wrap"><InlineCodeText text={diagnosis.cause} /></p>
    {#if diagnosis.evidence}<p class="mono wrap"><samp>{diagnosis.evidence}</samp></p>{/if}
  {:else if report.cause === "invalid-entry"}
    <p class="wrap"><InlineCodeText text={report.message} /></p>
  {:else}
    <!-- The message may quote server output, in which backticks are not markup. -->
    <p class="wrap"><GradedText text={report.message} /></p>
  {/if}
  {#if report.next}<p class="wrap"><strong>Next:</strong> <InlineCodeText text={report.next} /></p>{/if}
  {#if fix}
    <p>
      <button class="button small" onclick={() => draft.applyEdit({ kind: "entryFix", fix: fix.edit })}>
        {fix.title.replaceAll("`", "")}
      </button>
    </p>
  {/if}
  {#if report.action}<p><SuggestedActionButton action={report.action} /></p>{/if}
</div>
{#if callbacks.length > 0}
  <div class="stack">
    <h2>Callback URLs</h2>
    {#each callbacks as url (url)}<CopyableText text={url} />{/each}
    {#if scopes.length > 0}<p class="detail">Scopes that the server offers: {scopes.join(", ")}</p>{/if}
  </div>
{/if}
{#if report.stderr}
  <div>
    <div class="row">
      <h2 class="grow">End of stderr</h2>
      <CopyButton text={report.stderr} label="the end of stderr" />
    </div>
    <pre class="mono wrap">{report.stderr}</pre>
  </div>
{/if}

<style>
  .verdict {
    gap: 4px;
    padding: 11px 14px;
    border-radius: 8px;
    background: var(--accent-soft);
  }
  .verdict p {
    padding-left: 23px;
  }
  .failed {
    background: var(--error-soft);
  }
  .failed h2 {
    color: var(--error);
  }
  samp {
    display: block;
    margin: 2px 0;
    padding-left: 8px;
    border-left: 2px solid var(--error);
    font: inherit;
  }
  strong {
    font-weight: 600;
  }
  pre {
    padding: 6px 10px;
    border-radius: 6px;
    background: var(--panel);
    white-space: pre-wrap;
  }
</style>
