import { sendRequest } from "../api/client";
import type { ServerProbeSummary } from "../bindings/ServerProbeSummary";
import type { ServerId } from "../bindings/ServerId";
import type { ProbePlan } from "../bindings/ProbePlan";
import type { ProbeProgress } from "../bindings/ProbeProgress";
import type { ProbeTarget } from "../bindings/ProbeTarget";
import { getServerKey } from "../utils/server_id";
import { dialogs } from "./dialogs.svelte";
import { draft } from "./draft.svelte";
import { toasts } from "./toasts.svelte";
import { coalesceTask, createQueue } from "./queue";

/** Starts probes, requests approval where required, and tracks their progress. */
class ProbeStore {
  /** `null` until the first probe. */
  status = $state.raw<ProbeProgress | null>(null);
  /** The probe being prepared. Preparation may wait for the login shell. */
  preparing = $state.raw<{ subject: ProbeTarget } | null>(null);

  /** The servers of the last finished run of several probes, and the number left out for lack of approval. */
  summary = $state.raw<{ servers: ServerId[]; skippedCount: number } | null>(null);
  /** The latest run of several probes, unless it was cancelled. */
  #batch: ProbePlan | null = null;

  #rows = $derived(new Map(this.status?.rows.map((row) => [getServerKey(row.id), row])));

  get running() {
    return this.status !== null && this.status.finishedCount < this.status.startedCount;
  }

  getResult(server: ServerId): ServerProbeSummary | undefined {
    return this.#rows.get(getServerKey(server));
  }

  /** Probes `subject`. Calls `onstart` after any approval, just before the probe runs. */
  async start(subject: ProbeTarget, onstart?: () => unknown) {
    const plan = await this.#preparePlan(subject);
    if (!plan) return;
    const approved =
      plan.approvalRequests.length > 0 &&
      (await dialogs.openDialog<boolean, { plan: ProbePlan }>(
        import("../features/probe/ApprovalDialog.svelte"),
        { plan },
      ));
    if (approved === null) return;
    onstart?.();
    const run = subject === "all" || plan.serverCount > 1 ? (this.#batch = plan) : null;
    if (run) this.summary = null;
    const servers = await sendRequest("runProbes", { planId: plan.id, approved });
    if (!run) return;
    await this.refresh();
    if (this.#batch === run) this.summary = { servers, skippedCount: plan.serverCount - servers.length };
  }

  async cancel() {
    [this.preparing, this.#batch] = [null, null];
    await sendRequest("cancelProbes");
    toasts.show({ title: "Cancelled testing" });
  }

  /** Hides the summary, and drops that of a run in progress. */
  discardSummary() {
    [this.summary, this.#batch] = [null, null];
  }

  refresh = coalesceTask(createQueue(), async () => {
    this.status = await sendRequest("getProbeProgress");
  });

  /** Returns the probe plan for `subject`, or `null` if it was cancelled or superseded. */
  async #preparePlan(subject: ProbeTarget) {
    const request = (this.preparing = { subject });
    try {
      await draft.flushInput();
      const plan = await sendRequest("planProbes", { target: subject });
      return this.preparing === request ? plan : null;
    } finally {
      if (this.preparing === request) this.preparing = null;
    }
  }
}

export const probes = new ProbeStore();
