<!-- Resolves to `true` to approve, or `false` to probe only the servers that need no approval. -->
<script lang="ts">
  import { sendRequest } from "../../api/client";
  import type { ProbePlan } from "../../bindings/ProbePlan";
  import Callout from "../../components/Callout.svelte";
  import Dialog from "../../components/dialogs/Dialog.svelte";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import { workspace } from "../../state/workspace.svelte";

  const {
    plan,
    isCall = false,
    isUpdate = false,
    closeDialog,
  }: { plan: ProbePlan; isCall?: boolean; isUpdate?: boolean } & DialogProps<boolean> = $props();
  let approvalRequests = $derived(plan.approvalRequests);
  const masksCode = $derived(approvalRequests.some((request) => request.masksCode));
  const isMultiple = $derived(plan.approvalRequests.length > 1);
  const hasGlobal = $derived(plan.approvalRequests.some((request) => request.scope === "global"));
  const origin = $derived(
    isMultiple && workspace.overview?.allProjects && !workspace.overview.project
      ? "from your projects"
      : hasGlobal
        ? "with this project's files"
        : isMultiple
          ? "from this project"
          : "from the project",
  );
  const title = $derived(
    isUpdate
      ? "Test the saved and the new version?"
      : `${isCall ? "Start" : "Test"} ${isMultiple ? `${plan.approvalRequests.length} servers` : "this server"} ${origin}?`,
  );

  async function revealOrApprove() {
    if (masksCode)
      approvalRequests = await sendRequest(isUpdate ? "revealUpdateCode" : "revealProbeCode", {
        planId: plan.id,
      });
    else closeDialog(true);
  }
</script>

{#snippet detailRow(label: string, lines: (string | null)[])}
  {#if lines.some(Boolean)}
    <dt class="muted">{label}</dt>
    <dd class="mono wrap">{lines.join("\n")}</dd>
  {/if}
{/snippet}

<Dialog {title} wide step={masksCode} oncancel={() => closeDialog(null)} onsubmit={revealOrApprove}>
  <p class="muted">
    Anyone who can change the project can change what {isMultiple ? "these servers do" : "this server does"}.
    Continue only if you trust what you see here. You will be asked again after a change.
  </p>
  <ul class="card">
    {#each approvalRequests as request, index (index)}
      <li class="stack">
        <h3 class="wrap">
          <bdi>{request.name || "New server"}</bdi>
          {#if request.scope === "global"}<span class="detail">
              global, but uses this project's files
            </span>{/if}
          {#if request.changed}<span class="detail">changed since you approved it</span>{/if}
        </h3>
        <dl>
          {@render detailRow(request.remote ? "Calls" : "Runs", [request.target])}
          {@render detailRow("Found at", [request.program])}
          {@render detailRow("In", [request.workingDirectory])}
          {@render detailRow("Env file", [request.envFile])}
          {@render detailRow(request.remote ? "Headers" : "Variables", request.values)}
          {#if !request.remote}
            <dt class="muted">Inherits</dt>
            <dd>All of your environment</dd>
          {/if}
        </dl>
        {#if request.masksCode}
          <Callout
            variant="warning"
            message="Some hidden text could run as code. Read it before you approve."
          />
        {/if}
        {#if request.storedSecrets.length > 0}
          {const noun = $derived(request.storedSecrets.length > 1 ? "secrets" : "secret")}
          <Callout
            variant="warning"
            message="It gets your stored {noun} {request.storedSecrets.join(', ')}."
          />
        {/if}
        {#if request.referencedVariables.length > 0}
          <Callout
            variant="warning"
            message="It {request.remote ? 'sends' : 'uses'} your variable{request.referencedVariables.length >
            1
              ? 's'
              : ''} {request.referencedVariables.join(', ')}."
          />
        {/if}
      </li>
    {/each}
  </ul>
  {#snippet buttons()}
    {#if plan.serverCount > plan.approvalRequests.length}
      <button type="button" class="button" onclick={() => closeDialog(false)}>Test only the others</button>
      <span class="grow"></span>
    {/if}
    <button type="button" class="button" data-first onclick={() => closeDialog(null)}>Cancel</button>
    <!-- Ignore the second click of a double click, which would approve the code just revealed. -->
    <button
      type="submit"
      class="button primary"
      onclick={(event) => event.detail > 1 && event.preventDefault()}
    >
      {masksCode ? "Show the hidden text" : isCall ? "Approve and start" : "Approve and test"}
    </button>
  {/snippet}
</Dialog>

<style>
  ul {
    flex: none;
  }
  h3 {
    font-size: inherit;
    font-weight: 600;
  }
  h3 span {
    margin-left: 6px;
    font-weight: 400;
  }
  dl {
    display: grid;
    grid-template-columns: 72px minmax(0, 1fr);
    align-items: baseline;
    gap: 3px 12px;
    font-size: 12px;
  }
  .mono {
    white-space: break-spaces;
  }
</style>
