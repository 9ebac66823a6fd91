<!-- Reviews an update. Resolves to `true` if it was saved. -->
<script lang="ts">
  import { onDestroy } from "svelte";
  import { sendRequest } from "../../api/client";
  import { toErrorView } from "../../api/errors";
  import type { ErrorView } from "../../bindings/ErrorView";
  import type { ProbePlan } from "../../bindings/ProbePlan";
  import type { UpdateReview } from "../../bindings/UpdateReview";
  import type { VersionEdit } from "../../bindings/VersionEdit";
  import Callout from "../../components/Callout.svelte";
  import Dialog from "../../components/dialogs/Dialog.svelte";
  import ErrorCallout from "../../components/ErrorCallout.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import { performAction } from "../../state/changes.svelte";
  import { dialogs, type DialogProps } from "../../state/dialogs.svelte";
  import { getServerKey } from "../../utils/server_id";
  import Spinner from "../probe/Spinner.svelte";
  import ToolComparisonView from "../tools/ToolComparisonView.svelte";
  import { abbreviateDigest } from "./edits";

  const { edits, closeDialog }: { edits: VersionEdit[] } & DialogProps<boolean> = $props();
  let reviews = $state.raw(new Map<string, UpdateReview>());
  let phase = $state<"idle" | "testing" | "saving">("idle");
  let error = $state.raw<ErrorView | null>(null);
  let isClosed = false;
  const isSingle = $derived(edits.length === 1);
  const hasFailure = $derived([...reviews.values()].some((review) => review.newFailure));

  onDestroy(() => {
    isClosed = true;
    if (phase === "testing") void sendRequest("cancelProbes");
  });

  async function testUpdate() {
    if (phase !== "idle") return;
    [phase, error] = ["testing", null];
    try {
      const plan = await sendRequest("planUpdateTest", { edits });
      if (isClosed || !(await requestApproval(plan))) return;
      const results = await sendRequest("runUpdateTest", { planId: plan.id });
      reviews = new Map(results.map((review) => [getServerKey(review.server), review]));
    } catch (cause) {
      error = toErrorView(cause);
    } finally {
      phase = "idle";
    }
  }

  const requestApproval = async (plan: ProbePlan) =>
    plan.approvalRequests.length === 0 ||
    dialogs.openDialog<boolean, { plan: ProbePlan; isUpdate: boolean }>(
      import("../probe/ApprovalDialog.svelte"),
      { plan, isUpdate: true },
    );

  async function saveUpdate() {
    if (phase !== "idle") return;
    [phase, error] = ["saving", null];
    const onerror = (cause: unknown) => (error = toErrorView(cause));
    const isSaved = await performAction({ kind: "setVersions", action: "update", edits }, { onerror });
    phase = "idle";
    if (isSaved) closeDialog(true);
  }
</script>

<Dialog
  title={isSingle ? `Update ${edits[0]?.server.name}?` : `Update ${edits.length} packages?`}
  wide
  busy={phase === "saving"}
  oncancel={() => closeDialog(null)}
  onsubmit={saveUpdate}
>
  <p class="muted" role="status">
    {#if phase === "testing"}
      Starting the saved version, then the new one…
    {:else if reviews.size > 0}
      Tested. Nothing is saved yet.
    {:else}
      A test starts the saved and the new version, and shows how their tools differ.
    {/if}
  </p>
  {#if error}<ErrorCallout {error} />{/if}
  <PaginatedList items={edits}>
    {#snippet children(visibleEdits)}
      {#each visibleEdits as edit, index (index)}
        {const review = $derived(reviews.get(getServerKey(edit.server)))}
        <section class="stack">
          {#if !isSingle}<h3 class="wrap"><bdi>{edit.server.name}</bdi></h3>{/if}
          <p class="mono wrap">
            {edit.package}
            {abbreviateDigest(edit.requested || "latest")} → {abbreviateDigest(edit.version)}
          </p>
          {#if review?.newFailure}
            <Callout variant="error" message="The new version did not connect." help={review.newFailure} />
          {/if}
          {#if review?.oldFailure}
            <Callout
              variant="warning"
              message="The saved version did not connect, so the tools are not compared."
              help={review.oldFailure}
            />
          {/if}
          {#if review?.comparison}<ToolComparisonView comparison={review.comparison} />{/if}
        </section>
      {/each}
    {/snippet}
  </PaginatedList>
  {#snippet buttons()}
    <button type="button" class="button" data-first onclick={testUpdate}>
      {#if phase === "testing"}<Spinner />Testing…{:else}Test the new {isSingle ? "version" : "versions"}{/if}
    </button>
    <span class="grow"></span>
    <button type="button" class="button" disabled={phase === "saving"} onclick={() => closeDialog(null)}>
      Cancel
    </button>
    <button type="submit" class="button primary" disabled={phase === "testing"}>
      {hasFailure ? "Update anyway" : "Update"}
    </button>
  {/snippet}
</Dialog>
