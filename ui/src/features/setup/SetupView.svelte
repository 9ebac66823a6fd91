<!-- What this machine still needs for the active servers, ending with their test. -->
<script lang="ts">
  import { sendRequest } from "../../api/client";
  import { toErrorView } from "../../api/errors";
  import type { ErrorView } from "../../bindings/ErrorView";
  import type { Overview } from "../../bindings/Overview";
  import type { ServerId } from "../../bindings/ServerId";
  import type { SetupStepKind } from "../../bindings/SetupStepKind";
  import Callout from "../../components/Callout.svelte";
  import ErrorCallout from "../../components/ErrorCallout.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import ScopeTag from "../../components/ScopeTag.svelte";
  import Page from "../../layout/Page.svelte";
  import { activity, performAction } from "../../state/changes.svelte";
  import { cursorStatuses } from "../../state/cursor_statuses.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { probes } from "../../state/probes.svelte";
  import { createQuery } from "../../state/query.svelte";
  import { formatCount } from "../../utils/labels";
  import { getServerKey } from "../../utils/server_id";
  import { isFresh } from "../probe/age";
  import RowResult from "../probe/RowResult.svelte";
  import { answers } from "./answers.svelte";
  import InputRow from "./InputRow.svelte";
  import { formatOpenItems } from "./labels";
  import StepList from "./StepList.svelte";

  const { overview }: { overview: Overview } = $props();
  let failure = $state.raw<ErrorView | null>(null);

  const setup = createQuery(() => {
    void cursorStatuses.rows;
    return sendRequest("getSetup");
  });
  const candidates = createQuery(() => sendRequest("listBindingCandidates"));
  const checklist = $derived(setup.value?.checklist);
  const selectSteps = (...kinds: SetupStepKind[]) =>
    checklist?.steps.filter(({ kind }) => kinds.includes(kind)) ?? [];

  const servers = $derived(overview.rows.filter(({ state }) => state === "active").map(({ id }) => id));
  const failingCount = $derived(servers.filter((server) => !hasPassedTest(server)).length);
  const isReady = $derived(checklist?.state === "complete" && servers.length > 0 && failingCount === 0);
  const isTesting = $derived(probes.running || probes.preparing !== null);

  const summary = $derived.by(() => {
    if (!checklist) return "Checking…";
    if (checklist.state !== "complete") return `Not ready: ${formatOpenItems(checklist)}.`;
    if (servers.length === 0) return "No server is on.";
    if (isReady) return "Nothing is left to do.";
    return `Nothing is missing. ${formatCount(failingCount, "server")} must still pass the test.`;
  });

  // The checklist covers one project.
  $effect(() => {
    if (overview.allProjects) void navigation.showView("servers");
  });

  /** A test cannot sign in, so Cursor's own connection decides for a server that needs a sign-in. */
  function hasPassedTest(server: ServerId) {
    const result = probes.getResult(server);
    if (!result || result.stale || !isFresh(result)) return false;
    const isSignedIn = result.state === "needs-sign-in" && cursorStatuses.getStatus(server) === "connected";
    return result.state === "connected" || isSignedIn;
  }

  async function saveAndTest(event: SubmitEvent) {
    event.preventDefault();
    if (activity.busy) return;
    failure = null;
    const isSaved = await performAction(
      { kind: "saveSetup", answers: answers.listAnswers(checklist?.inputs ?? []) },
      { onerror: (error) => (failure = toErrorView(error)) },
    );
    if (!isSaved) return;
    answers.clear();
    await probes.start("all");
  }
</script>

<Page title="Set up {overview.project?.name ?? 'this machine'}" {summary}>
  {#snippet actions()}
    <button class="button" onclick={() => sendRequest("readEnvironment")}>Recheck</button>
  {/snippet}
  <div role="status" class={{ unseen: !isReady }}>
    {#if isReady}
      <Callout variant="good" message="Ready. {formatCount(servers.length, 'server')} passed the test." />
    {/if}
  </div>
  {#if checklist}
    <StepList title="Cannot check" steps={selectSteps("unreadable")} />
    <StepList title="Install programs" steps={selectSteps("program")} />
    <StepList title="Fix problems" steps={selectSteps("problem", "launcher")} />
    {#if checklist.inputs.length > 0 || selectSteps("launcher").length > 0}
      <form class="stack" aria-label="Values" onsubmit={saveAndTest}>
        {#if checklist.inputs.length > 0}
          <h2>Enter values</h2>
          <PaginatedList items={checklist.inputs} size={20}>
            {#snippet children(inputs)}
              <ul class="card">
                {#each inputs as input (input.id)}
                  <InputRow {input} hasStoredSecrets={!!candidates.value?.length} />
                {/each}
              </ul>
            {/snippet}
          </PaginatedList>
        {/if}
        {#if failure}<div role="alert"><ErrorCallout error={failure} /></div>{/if}
        <div class="row">
          <p class="detail grow">Saved as one change that you can undo. Empty fields stay on the list.</p>
          <button class="button primary" aria-busy={activity.busy}>Save and test</button>
        </div>
      </form>
    {/if}
    <StepList title="In Cursor" steps={selectSteps("approval", "sign-in")} />
    {#if servers.length > 0}
      <section class="stack" aria-label="Tests">
        <div class="row">
          <h2 class="grow">Test the servers</h2>
          <button class="button small" onclick={() => (isTesting ? probes.cancel() : probes.start("all"))}>
            {isTesting ? "Stop" : `Test ${formatCount(servers.length, "server")}`}
          </button>
        </div>
        <PaginatedList items={servers} size={20}>
          {#snippet children(visibleServers)}
            <ul class="card">
              {#each visibleServers as server (getServerKey(server))}
                {const probeResult = $derived(probes.getResult(server))}
                <li class="row server">
                  <button class="link" onclick={() => navigation.showServer(server)}>
                    <bdi class="clip">{server.name}</bdi>
                  </button>
                  <span class="grow"><ScopeTag fileId={server.fileId} /></span>
                  {#if probeResult}<RowResult {probeResult} />{:else}<span class="detail">
                      Not tested
                    </span>{/if}
                </li>
              {/each}
            </ul>
          {/snippet}
        </PaginatedList>
      </section>
    {/if}
    <PaginatedList items={checklist.omissions} size={10}>
      {#snippet children(omissions)}
        {#each omissions as message (message)}<Callout variant="hint" {message} />{/each}
      {/snippet}
    </PaginatedList>
  {/if}
</Page>

<style>
  .server {
    padding-block: 5px;
  }
  .link {
    max-width: 60%;
    font-size: 13px;
  }
</style>
